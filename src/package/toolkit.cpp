#include "package/toolkit.hpp"

#include "plan/command/dryrun.hpp"
#include "plan/command/shell_words.hpp"
#include "support/error.hpp"
#include "support/os.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/sdk.hpp"

namespace cukiln::package {
std::string nvcc_named(const std::string& named, const Environment& environment) {
    if (named.empty()) {
        return toolchain::find_nvcc("nvcc", environment);
    }
    if (const std::optional<Stamp> stamp = stamp_of(named); stamp || !is_digit(named[0])) {
        return toolchain::find_nvcc(fs::absolute(stamp && stamp->is_folder ? named + "/bin/nvcc" : named).string(),
                                    environment);
    }
    const std::vector<toolchain::Sdk> sdks = toolchain::fetched_sdks(environment);
    const auto sdk = std::find_if(sdks.rbegin(), sdks.rend(), [&](const toolchain::Sdk& candidate) {
        return candidate.system == toolchain::own_system() &&
               toolchain::starts_with(candidate.version, toolchain::parse_version(named));
    });
    if (sdk == sdks.rend()) {
        throw Error("CUDA {0} has not been fetched. Run `cukiln sdk fetch {0}`, or give a toolkit's folder.", named);
    }
    return program_file((toolchain::sdk_folder(*sdk, environment) / "bin/nvcc").string());
}

Toolkit find_toolkit(const std::string& named, const plan::Invocation& invocation, const Environment& environment) {
    const std::string nvcc = nvcc_named(named, environment);
    plan::Invocation question;
    question.plan_arguments = {"-E", "-x", "cu", os::null_device};
    if (invocation.uses_clang() && !os::is_windows) {
        plan::replace_host_compiler(question, toolchain::find_clang(invocation.host_compiler, environment));
    } else if (!invocation.host_compiler.empty()) {
        plan::replace_host_compiler(question, invocation.host_compiler);
    }
    const std::optional<plan::Plan> plan = plan::ask_for_plan(nvcc, question, environment);
    if (!plan) {
        throw Error("{} does not work here:\n{}", nvcc, plan::refusal_of(nvcc, question, environment).output.err);
    }
    const Environment& profile = plan->environment;
    return {nvcc,
            plan->toolkit,
            value_of(profile, "_HERE_"),
            plan::folders_in(value_of(profile, "INCLUDES") + " " + value_of(profile, "SYSTEM_INCLUDES")),
            plan::folders_in(value_of(profile, "LIBRARIES")),
            plan->steps[0].words[0]};
}

}  // namespace cukiln::package
