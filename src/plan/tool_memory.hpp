#pragma once

#include "plan/command/step.hpp"
#include "support/process.hpp"

namespace cukiln::plan {

/// Runs one of the plan's programs with its allocator set for speed, and for cicc so that its output is repeatable.
ProcessResult run_tool(Tool tool, const Words& words, Environment environment, const Canceller* canceller = nullptr);

}  // namespace cukiln::plan
