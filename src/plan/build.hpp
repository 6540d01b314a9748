#pragma once

#include <mutex>

#include "cache/counters.hpp"
#include "exec/graph.hpp"
#include "exec/slots.hpp"
#include "plan/command/host_options.hpp"
#include "plan/command/units.hpp"
#include "plan/team/team.hpp"
#include "toolchain/host_compiler.hpp"

namespace cukiln::plan {

/// Collects what `cukiln cache` counts and what --cukiln-explain says. Any thread may add to it.
class Tally {
public:
    void count(const std::string& counter, std::int64_t amount = 1);
    void explain(std::string line);
    /// Counts and explains one look in the cache. `miss_reason` is empty for a hit.
    void look_up(std::string_view source, std::string_view stage, std::string_view miss_reason,
                 double seconds_saved = 0);

    [[nodiscard]] const cache::Counters& counters() const { return counters_; }
    [[nodiscard]] const Words& explanations() const { return explanations_; }

private:
    std::mutex mutex_;
    cache::Counters counters_;
    Words explanations_;
};

/// How one step ended, for the user.
struct StepResult {
    Output output;
    int exit_code = 0;
};

/// What all the jobs of one command share.
struct Build {
    const Invocation& invocation;
    const Plan& plan;
    const HostOptions& host_options;
    const std::optional<toolchain::HostCompiler>& compiler;  ///< Nothing if it is of an unknown kind.
    const std::optional<cache::Store>& store;
    Tally& tally;
    exec::Slots& slots;
    fs::path work;
    Team* team = nullptr;
    std::int64_t start_ns = file_clock_ns();  ///< No job has read a file before this.

    /// Where a file that a step names really is.
    [[nodiscard]] std::string path(std::string_view name) const {
        return replace_all(name, work_folder, work.string());
    }
    [[nodiscard]] std::string program(const Step& step) const {
        return search_program(step.words[0], plan.environment).path();
    }

    /// A tool's file, for a key: by its stamp, or in a team by its contents.
    [[nodiscard]] std::string identity_of(const std::string& path) const;
    [[nodiscard]] Digest compiler_identity() const;

    /// The files that options passed through to a tool of NVIDIA's, as with -Xptxas, may make it read.
    [[nodiscard]] static Words named_files(const Step& step);

    /// Runs a step as it stands.
    ProcessResult run(const Step& step, exec::JobLog& log, const Canceller* canceller = nullptr) const;
    /// Runs any step of the plan, so that an output of the user's appears whole or not at all.
    StepResult perform(StepId id, exec::JobLog& log) const;
    /// Starts a cache key with the step's program and options.
    [[nodiscard]] Key key_for(const Step& step) const;
};

/// The step, with its output moved to the work folder if it is the user's.
Step staged(const Step& step, StepId id);

}  // namespace cukiln::plan
