#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

struct Outcome {
    StepResult result;
    /// If it is not empty, nothing has been done: the command is better left to nvcc, which this runs.
    Words nvcc_command = {};
};

/// Does what `nvcc` would do for the invocation. Several threads may call it with the same slots.
Outcome compile(const std::string& nvcc, Invocation invocation, const Environment& environment, exec::Slots& slots);

/// Where temporary folders go.
std::string temporary_root(const Environment& environment);

}  // namespace cukiln::plan
