#include "toolchain/nvcc.hpp"

#include "cli/commands.hpp"
#include "plan/compile.hpp"

namespace cukiln::cli {

int nvcc_command(const std::string& compiler, const Words& arguments) {
    const Environment environment = current_environment();
    const plan::Invocation invocation = plan::parse_invocation(arguments, environment);
    if (invocation.print_help) {
        print({"cukiln takes nvcc's options (see --help), and these, also from CUKILN_FLAGS:\n" + plan::options_help(),
               ""});
        return 0;
    }
    const std::string nvcc = toolchain::find_nvcc(compiler, environment);
    if (const std::optional<int> exit_code = plan::compile(nvcc, invocation, environment)) {
        const bool has_output = *exit_code == 0 && !invocation.print_graph;
        return has_output && invocation.verify ? verify_command(nvcc, invocation, environment) : *exit_code;
    }
    resume_interrupt();
    Words words = invocation.arguments;
    words.insert(words.begin(), nvcc);
    replace_process(words);
}

}  // namespace cukiln::cli
