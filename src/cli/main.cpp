#include "cli/commands.hpp"
#include "plan/command/nvcc_exe.hpp"
#include "support/os.hpp"

namespace {

using namespace cukiln;

int dispatch(const Words& arguments) {
    // cukiln.exe is one file, whose name says what it stands in for.
    const std::string own_name = os::is_windows ? program_name(own_program_path()) : "";
    if (own_name == plan::planner_name) {
        print({std::string(plan::planner_answer), ""});
        return 0;
    }
    if (one_of(own_name, {"cukiln-nvcc", "nvcc"})) {
        return cli::nvcc_command("nvcc", arguments);
    }
    const std::string first = arguments.empty() ? "" : program_name(arguments[0]);
    if (first.starts_with("nvcc") || first == "cukiln-nvcc") {
        return cli::nvcc_command(first == "cukiln-nvcc" ? "nvcc" : arguments[0],
                                 Words(arguments.begin() + 1, arguments.end()));
    }
    return cli::own_command(arguments);
}

}  // namespace

int main(int argc, char** argv) { return cli::run_main(argc, argv, dispatch); }
