#pragma once

#include "cache/observations.hpp"
#include "plan/build.hpp"

namespace cukiln::plan {

/// Keeps what nvcc's dry run printed for a command, so that a build after an edit need not ask again.
class LastPlan {
public:
    struct Recalled {
        Plan plan;
        toolchain::HostCompiler compiler;
    };

    LastPlan(const cache::Store& store, const Digest& command, const Invocation& invocation,
             const Environment& environment);

    /// Nothing unless the environment, the sources' real paths, the tools and the host compiler's answer are all as
    /// they were.
    [[nodiscard]] std::optional<Recalled> recall();
    /// `tools` has the programs and the option files.
    void keep(const std::string& nvcc, const Build& build, const cache::Observations& tools) const;

private:
    [[nodiscard]] std::string circumstances() const;

    const cache::Store& store_;
    const Invocation& invocation_;
    const Environment& environment_;
    Digest key_;
    std::string circumstances_ = circumstances();
    bool is_current_ = false;
};

}  // namespace cukiln::plan
