#pragma once

#include <atomic>

#include "plan/build.hpp"

namespace cukiln::plan {

/// A stage's files and messages, as the cache holds them.
struct StageEntry {
    cache::Fields files;
    Output output;
    double seconds = 0;
};

/// Whether an entry is worth a trip to the shared cache.
enum class Reach : std::uint8_t { Here, Team };

/// What the jobs that compile one source file from slices share.
class UnitContext {
public:
    UnitContext(const Build& shared, const Unit& steps);

    const Build& build;
    const Unit& unit;

    [[nodiscard]] const Step& step(StepId id) const { return build.plan.steps[id]; }
    /// A name in the work folder for this unit's own use. `ending` must be unique within the unit.
    [[nodiscard]] std::string file(std::string_view subfolder, std::string_view ending) const;
    /// A name that depends on the source alone, for a generated file that another one includes.
    [[nodiscard]] std::string included_name(std::string_view ending) const;

    /// Runs a step. If it fails, the slices are given up and nothing is returned.
    std::optional<ProcessResult> run(const Step& step, exec::JobLog& log);
    /// Stops this unit's jobs. It is then compiled again from whole files.
    void give_up(const std::string& reason);
    [[nodiscard]] bool gave_up() const { return gave_up_; }
    [[nodiscard]] const std::string& reason_for_giving_up() const { return reason_; }

    [[nodiscard]] std::optional<StageEntry> peek(const Digest& key, Reach reach = Reach::Team) const;
    void count(std::string_view stage, const std::optional<StageEntry>& entry, std::string_view miss_reason,
               exec::JobLog& log);
    /// Both of the above.
    std::optional<StageEntry> fetch(std::string_view stage, const Digest& key, std::string_view miss_reason,
                                    exec::JobLog& log, Reach reach = Reach::Team);
    void store(const Digest& key, StageEntry entry, Reach reach = Reach::Team) const;
    [[nodiscard]] StageEntry collect(const Words& outputs, const ProcessResult& run) const;
    void restore(const Words& outputs, const StageEntry& entry) const;
    /// The time that the reused stages once took.
    [[nodiscard]] double seconds_saved() const { return seconds_saved_; }

private:
    Canceller canceller_;
    std::atomic<bool> gave_up_ = false;
    std::atomic<double> seconds_saved_ = 0;
    std::string reason_;
};

cache::Fields fields_of(StageEntry entry);
std::optional<StageEntry> entry_of(std::optional<cache::Fields> fields);

}  // namespace cukiln::plan
