#include "cli/commands.hpp"
#include "support/files.hpp"

namespace {

using namespace cukiln;

int dispatch(const Words& arguments) {
    const std::string first = arguments.empty() ? "" : fs::path(arguments[0]).filename().string();
    if (first.starts_with("nvcc") || first == "cukiln-nvcc") {
        return cli::nvcc_command(first == "cukiln-nvcc" ? "nvcc" : arguments[0],
                                 Words(arguments.begin() + 1, arguments.end()));
    }
    return cli::own_command(arguments);
}

}  // namespace

int main(int argc, char** argv) { return cli::run_main(argc, argv, dispatch); }
