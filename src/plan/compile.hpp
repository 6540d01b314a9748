#pragma once

#include "plan/options.hpp"

namespace cukiln::plan {

/// Does what `nvcc` would do for the invocation, prints its messages and returns its exit code.
/// Nothing, with nothing done, if the command is better left to nvcc itself.
std::optional<int> compile(const std::string& nvcc, const Invocation& invocation, const Environment& environment);

/// Where temporary folders go.
std::string temporary_root(const Environment& environment);

}  // namespace cukiln::plan
