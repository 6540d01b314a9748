#pragma once

#include "cache/observations.hpp"
#include "plan/build.hpp"

namespace cukiln::plan {

/// Replays a whole command whose inputs have not changed, without starting any program.
class FastPath {
public:
    FastPath(const cache::Store& store, const std::string& nvcc, const Invocation& invocation,
             const Environment& environment);

    /// Writes the outputs and returns the messages, or tells `tally` why it cannot.
    std::optional<Output> replay(Tally& tally) const;

    /// Holds nvcc's own files, for the jobs to add theirs to.
    [[nodiscard]] cache::Observations start_observations(const Build& build) const;
    /// `outputs` has each file's name and then its bytes.
    void record(const cache::Observations& observations, cache::Fields outputs, const Output& messages, double seconds,
                Tally& tally) const;

private:
    const cache::Store& store_;
    const std::string& nvcc_;
    const Invocation& invocation_;
    std::int64_t start_ns_ = file_clock_ns();
    Digest key_;
};

}  // namespace cukiln::plan
