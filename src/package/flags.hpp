#pragma once

#include "package/windows_runtime.hpp"
#include "package/workshop.hpp"

/// Options for a GCC-like compiler, with which plain C or C++ uses CUDA. `runtime` is empty for Linux.
namespace cukiln::package {

Words compile_flags(const Toolkit& toolkit, const WindowsRuntime& runtime);

/// The CUDA runtime, and the libraries and linker options in `invocation`. `with_cpp` adds the C++ runtime for a C
/// compiler's link; under MinGW it is the static one.
Words link_flags(const Toolkit& toolkit, const plan::Invocation& invocation, const WindowsRuntime& runtime,
                 bool with_cpp);

/// If the command names -lcukiln: where its headers and its library are, as nvcc's options. Otherwise none.
Words libcukiln_options(const plan::Invocation& invocation);

/// For a static library, as a product beside it.
void write_pkg_config(Workshop& workshop, const Words& flags);

}  // namespace cukiln::package
