#pragma once

#include "package/toolkit.hpp"

namespace cukiln::package {

/// nvcc's options for a list such as `80,sm_90a,native`: machine code for each, and PTX for the newest.
Words architecture_options(std::string_view list, const Toolkit& toolkit, const Environment& environment);

/// Checks the values of -arch, -code and -gencode against what the toolkit can build.
void check_architectures(const Words& values, const Toolkit& toolkit, const Environment& environment);

/// This machine's GPUs, as a list for `architecture_options`. Empty if it has none.
std::string native_architectures(const Toolkit& toolkit, const Environment& environment);

}  // namespace cukiln::package
