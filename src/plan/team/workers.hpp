#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

/// Runs a step on another machine, through distcc. Nothing if it is not worth sending or cannot be sent, or if it did
/// not succeed there; the caller then runs it here, which also gives the messages of a failure.
std::optional<ProcessResult> run_on_worker(const Build& build, const Step& step, exec::JobLog& log,
                                           const Canceller* canceller);

}  // namespace cukiln::plan
