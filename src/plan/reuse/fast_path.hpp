#pragma once

#include "cache/observations.hpp"
#include "plan/reuse/last_plan.hpp"
#include "plan/unit_context.hpp"

namespace cukiln::plan {

/// Replays a whole command whose inputs have not changed, without starting any program.
class FastPath {
public:
    FastPath(const cache::Store& store, const std::string& nvcc, const Invocation& invocation,
             const Environment& environment);

    /// Writes the outputs and returns the messages, or tells `tally` what has changed since the last run.
    std::optional<Output> replay(Tally& tally);
    /// To have had no last run is a miss only for a command that can be recorded, which takes the plan to know.
    void count_first_run(Tally& tally) const;

    [[nodiscard]] std::optional<LastPlan::Recalled> recall_plan() { return last_plan_.recall(); }

    /// Like `replay`, from the shared cache, which takes the plan but no compiler.
    [[nodiscard]] std::optional<Output> replay_shared(const Build& build) const;

    /// For the jobs to add their sources and headers to.
    [[nodiscard]] static cache::Observations start_observations(const Build& build);
    /// The entry has each output's name and then its bytes.
    void record(const Build& build, cache::Observations observations, StageEntry entry) const;

private:
    [[nodiscard]] std::string label() const;
    void observe_tools(const Build& build, cache::Observations& observations) const;

    const cache::Store& store_;
    const std::string& nvcc_;
    const Invocation& invocation_;
    std::int64_t start_ns_ = file_clock_ns();
    Digest key_;
    LastPlan last_plan_;
    bool is_first_run_ = false;
};

}  // namespace cukiln::plan
