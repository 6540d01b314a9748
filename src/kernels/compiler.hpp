#pragma once

#include "package/workshop.hpp"

/// NVIDIA's compiler for a kernel library: nvcc on Linux, and NVRTC on Windows, where nvcc would need Visual Studio.
namespace cukiln::kernels {

package::Toolkit find_compiler(const std::string& named, const plan::Invocation& invocation,
                               const Environment& environment);

/// One source, with the header that is read before it.
struct Unit {
    std::string source;
    std::string prelude;
};

/// Writes PTX with debugging information.
plan::StepResult compile_description(package::Workshop& workshop, const Unit& unit, const std::string& architecture,
                                     const std::string& output);

/// Writes a compressed fatbin with machine code for each architecture, and PTX for the last. If the request asks for
/// dependencies, it writes their make rule to `output` with `.d` added.
plan::StepResult compile_image(package::Workshop& workshop, const Unit& unit, const Words& architectures,
                               const std::string& output);

}  // namespace cukiln::kernels
