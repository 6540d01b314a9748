#pragma once

#include <functional>

#include "plan/options.hpp"
#include "plan/step.hpp"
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

    [[nodiscard]] std::string libdevice() const {
        return value_of(environment, "NVVMIR_LIBRARY_DIR") + "/libdevice.10.bc";
    }
};

/// Runs a command that the plan has in backquotes, and gives what it printed.
using Ask = std::function<std::optional<std::string>(const Words&)>;

/// Nothing if any line is not understood.
std::optional<Plan> parse_plan(std::string_view text, Environment environment, const Ask& ask);

/// Nothing if nvcc refuses the command line or its plan is not understood; running nvcc itself then tells the user why.
std::optional<Plan> ask_for_plan(const std::string& nvcc, const Invocation& invocation, const Environment& environment);

}  // namespace cukiln::plan
