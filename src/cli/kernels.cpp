#include "cli/commands.hpp"
#include "kernels/c_text.hpp"
#include "kernels/compiler.hpp"
#include "kernels/library.hpp"
#include "package/export_header.hpp"
#include "support/error.hpp"

namespace cukiln::cli {

void kernels_command(const package::Choices& choices, const std::string& prefix, const Words& arguments) {
    const Environment environment = current_environment();
    kernels::build_library(kernels::make_request(choices, prefix, arguments, environment), environment);
}

void loader_command(const std::string& toolkit_name, const std::string& output) {
    if (lower_case(fs::path(output).extension().string()) != ".c" || package::is_users_file(output)) {
        throw Error("the loader is a C file. Give it a new name that ends in .c, not {}.", output);
    }
    const package::Toolkit toolkit = kernels::find_compiler(toolkit_name, {}, current_environment());
    for (const std::string& folder : toolkit.include_folders) {
        if (const std::optional<std::string> header = try_read_file(fs::path(folder) / "cuda.h")) {
            replace_file(output, kernels::driver_loader_text(*header));
            return;
        }
    }
    throw Error("the toolkit of {} has no cuda.h. Install its runtime, or run `cukiln sdk fetch`.", toolkit.nvcc);
}

}  // namespace cukiln::cli
