#include "toolchain/nvcc.hpp"

#include "cli/commands.hpp"
#include "package/link.hpp"
#include "plan/compile.hpp"
#include "support/error.hpp"

namespace cukiln::cli {

int nvcc_command(const std::string& compiler, const Words& arguments) {
    const Environment environment = current_environment();
    const plan::Invocation invocation = plan::parse_invocation(arguments, environment);
    if (invocation.print_help) {
        print({"cukiln takes nvcc's options (see --help), and these, also from CUKILN_FLAGS:\n" + plan::options_help() +
                   "Example: cukiln nvcc -O3 -c kernel.cu\n",
               ""});
        return 0;
    }
    const std::string nvcc = toolchain::find_nvcc(compiler, environment);
    if (toolchain::stands_in_for_nvcc(environment)) {
        Words command{nvcc};
        append(command, invocation.arguments);
        replace_process(command, toolchain::for_starting(nvcc, environment));
    }
    if (invocation.verify && invocation.uses_clang()) {
        throw Error("--cukiln-verify compares with nvcc's GPU code, which the Clang engine does not make.");
    }
    if (invocation.verify && invocation.uses_msvc) {
        throw Error("--cukiln-verify has nothing to compare: with MSVC, nvcc itself runs the whole command.");
    }
    if (invocation.uses_clang() && is_windows(invocation.platform.target) &&
        one_of(invocation.product, {"-dlink", "--device-link"})) {
        package::device_link_for_windows(invocation, nvcc, environment);
        return 0;
    }
    std::optional<exec::Slots> slots(std::in_place, environment, invocation.jobs);
    const plan::Outcome outcome = plan::compile(nvcc, invocation, environment, *slots);
    slots.reset();
    resume_interrupt();
    print(outcome.result.output);
    if (!outcome.nvcc_command.empty()) {
        replace_process(outcome.nvcc_command, toolchain::for_starting(nvcc, environment));
    }
    const bool has_output = outcome.result.exit_code == 0 && !invocation.print_graph;
    return has_output && invocation.verify ? verify_command(nvcc, invocation, environment) : outcome.result.exit_code;
}

}  // namespace cukiln::cli
