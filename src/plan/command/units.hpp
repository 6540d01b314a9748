#pragma once

#include "plan/command/dryrun.hpp"

namespace cukiln::plan {

using StepId = std::size_t;

/// A preprocessing step, and the tool of NVIDIA's that reads its result.
struct Pass {
    StepId preprocess = 0;
    StepId compile = 0;
};

struct HostSteps {
    Pass pass;
    StepId compile = 0;
    StepId packer = 0;
    std::size_t stub_pass = 0;  ///< The device pass whose launch stubs the host compile includes.
};

/// The steps that compile one CUDA source file.
struct Unit {
    std::string source;
    std::vector<Pass> device_passes;
    std::optional<HostSteps> host;
    std::vector<StepId> back_end;  ///< ptxas and fatbinary, in order.
    std::optional<StepId> dependencies;
    std::vector<StepId> steps;  ///< All of the above, in order.
};

/// Nothing if a CUDA source is compiled in a way that is not understood.
std::optional<std::vector<Unit>> find_units(const Plan& plan);

/// The preprocessing steps whose results a dependency step lists.
std::vector<StepId> preprocessors_for(const Plan& plan, StepId dependencies);

/// For each step, the latest earlier step to name each of its files.
using StepNeeds = std::vector<std::vector<StepId>>;
StepNeeds find_needs(const Plan& plan, const std::vector<Unit>& units);

}  // namespace cukiln::plan
