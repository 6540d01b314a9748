#include "bundle/bundle.hpp"

#include "cli/commands.hpp"
#include "kernels/compiler.hpp"
#include "package/architectures.hpp"

namespace cukiln::cli {

int prepare_command(const package::Choices& choices, nvrtc::Preparation preparation) {
    const Environment environment = current_environment();
    package::check_input(preparation.source, preparation.folder);
    const package::Toolkit toolkit = kernels::find_compiler(choices.toolkit, {}, environment);
    preparation.toolkit = toolkit.programs.parent_path().string();
    preparation.architectures = package::architectures_in(
        choices.architectures.empty() ? "all-major" : choices.architectures, toolkit, environment);
    return run_preparation(preparation, environment);
}

void bundle_command(const package::Choices& choices, const std::string& application, const std::string& output,
                    const Words& extras) {
    const Environment environment = current_environment();
    package::check_input(application, output);
    defer_interrupts();
    const package::Toolkit toolkit = kernels::find_compiler(choices.toolkit, {}, environment);
    print({bundle::write_bundle(bundle::gather(application, extras, toolkit, environment), output, environment), ""});
}

}  // namespace cukiln::cli
