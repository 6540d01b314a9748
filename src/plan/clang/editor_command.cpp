#include "plan/clang/editor_command.hpp"

#include "plan/clang/clang_plan.hpp"
#include "plan/command/nvcc_exe.hpp"
#include "support/error.hpp"

namespace cukiln::plan {

// It is the Clang engine's command for preprocessing the host side, less its output.
Words editor_command(const std::string& nvcc, const Words& arguments, const Environment& environment) {
    const Invocation given = parse_invocation(arguments, environment);
    Words words{"--cukiln-engine=clang", "-c"};
    std::ranges::copy_if(given.source_options, std::back_inserter(words),
                         [](const std::string& word) { return word != "-dlto"; });
    append(words, given.files);
    Invocation invocation = parse_invocation(words, environment);
    replace_host_compiler(invocation, toolchain::find_clang(invocation.host_compiler, environment));
    std::optional<Plan> plan = ask_for_plan(nvcc, invocation, environment);
    std::optional<std::vector<Unit>> units = plan ? find_units(*plan) : std::nullopt;
    if (!plan || !units || units->size() != 1) {
        throw Error("this is not a command that compiles one CUDA source: nvcc {}\n{}", shell_line(arguments),
                    refusal_of(nvcc, invocation, environment).output.err.substr(0, plan ? 0 : std::string::npos));
    }
    retarget_to_clang(*plan, *units, invocation, environment);
    const Unit& unit = units->front();
    Step step = plan->steps[unit.host ? unit.host->pass.preprocess : unit.device_passes[0].preprocess];
    step.remove("-o", true);
    std::ranges::replace(step.words, "-E", "-fsyntax-only");
    return step.words;
}

}  // namespace cukiln::plan
