#pragma once

#include <functional>

#include "plan/command/options.hpp"
#include "plan/command/step.hpp"
#include "toolchain/version.hpp"

namespace cukiln::plan {

/// What `nvcc --dryrun` says that it would do.
struct Plan {
    Environment environment;  ///< For the steps.
    std::vector<Step> steps;
    std::string warnings;  ///< nvcc's own, about the options.
    bool reads_user_variables = false;
    toolchain::Version toolkit = {};  ///< Major and minor. Empty if no step compiles anything.
    /// If set, it is given each step that has succeeded and the file that it wrote. It may change the file, and may
    /// return one more command that belongs to the step.
    std::function<Words(const Step&, const std::string& output)> follow_up = {};
    std::string dry_run = {};  ///< What `plan_from_dry_run` was given, if the plan is from there.

    [[nodiscard]] std::string libdevice() const {
        return value_of(environment, "NVVMIR_LIBRARY_DIR") + "/libdevice.10.bc";
    }
};

/// A line's words. None if it is to be passed over, and nothing if it is not understood.
using ReadStep = std::optional<Words>;

/// Reads the lines that are alike on every system, and gives each command to `read_step` with the variables so far.
std::optional<Plan> read_plan(std::string_view text, Environment environment,
                              const std::function<ReadStep(std::string_view, const Environment&)>& read_step);

/// nvcc's temporary files are <folder>/tmpxft_<process>_00000000-<number>_<name>. This is the part before the number.
std::string_view temporary_prefix_in(std::string_view text);

/// Runs a command that the plan has in backquotes, and gives what it printed.
using Ask = std::function<std::optional<std::string>(const Words&)>;

/// Nothing if any line is not understood.
std::optional<Plan> parse_plan(std::string_view text, Environment environment, const Ask& ask);

/// Runs nvcc for work that needs no host compiler. All that it prints counts as errors on Windows.
ProcessResult run_without_host_compiler(const std::string& nvcc, Words first, const Invocation& invocation,
                                        const Environment& environment);

/// What a dry run says, for when there is no plan.
ProcessResult refusal_of(const std::string& nvcc, const Invocation& invocation, const Environment& environment);

/// From what nvcc printed on Linux, for a dry run in this folder and with this environment.
std::optional<Plan> plan_from_dry_run(const std::string& printed, const Environment& environment);

/// Nothing if nvcc refuses the command line or its plan is not understood; running nvcc itself then tells the user why.
std::optional<Plan> ask_for_plan(const std::string& nvcc, const Invocation& invocation, const Environment& environment);

}  // namespace cukiln::plan
