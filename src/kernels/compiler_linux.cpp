#include "kernels/compiler.hpp"
#include "package/architectures.hpp"

namespace cukiln::kernels {
namespace {

plan::StepResult compile(package::Workshop& workshop, const Unit& unit, Words arguments, const std::string& output) {
    append(arguments, {"-Wno-deprecated-gpu-targets", "-include", unit.prelude, unit.source, "-o", output});
    append(arguments, workshop.request.invocation.language.empty() ? Words{"-x", "cu"} : Words{});
    return workshop.nvcc(arguments);
}

}  // namespace

package::Toolkit find_compiler(const std::string& named, const plan::Invocation& invocation,
                               const Environment& environment) {
    return package::find_toolkit(named, invocation, environment);
}

plan::StepResult compile_description(package::Workshop& workshop, const Unit& unit, const std::string& architecture,
                                     const std::string& output) {
    return compile(workshop, unit, {"-ptx", "-G", "-w", "-DCUKILN_DESCRIBE", "-arch=compute_" + architecture}, output);
}

plan::StepResult compile_image(package::Workshop& workshop, const Unit& unit, const Words& architectures,
                               const std::string& output) {
    const package::Request& request = workshop.request;
    Words arguments{"-fatbin", "-Xfatbin=-compress-all"};
    append(arguments, package::options_for(architectures));
    if (const plan::DependencyMode mode = request.invocation.dependencies; mode != plan::DependencyMode::None) {
        append(arguments, {mode == plan::DependencyMode::All ? "-MD" : "-MMD", "-MF", output + ".d", "-MT", "image"});
    }
    return compile(workshop, unit, arguments, output);
}

}  // namespace cukiln::kernels
