#pragma once

#include <deque>

#include "plan/reuse/clean_record.hpp"
#include "plan/unit_jobs.hpp"

namespace cukiln::plan {

/// The Clang engine: one run of Clang for each architecture, and then one for the host, which embeds the fatbin.
/// The host pass parses device code too, so it alone checks the project's unused code.
class ClangUnit final : public UnitJobs {
public:
    ClangUnit(const Build& build, const Unit& unit, std::vector<StepResult>& results);

protected:
    void add_engine_jobs(exec::Graph& graph, const StepNeeds& step_needs) override;
    std::optional<std::string> finish_engine(exec::JobLog& log) override;

private:
    struct Side {
        Pass pass;
        std::string name;
        Preprocessed source = {};
        Digest slice_key = {};
        bool spoke = false;
    };

    void slice(Side& side, exec::JobLog& log);
    void compile(Side& side, exec::JobLog& log);
    /// Parses a slice without compiling it, and returns the messages.
    Output parse(const Side& side, const slice::Slice& slice, exec::JobLog& log);
    [[nodiscard]] Digest tools_key(const Side& side) const;
    [[nodiscard]] bool writes_in_place(const Side& side) const;

    std::deque<Side> sides_;  ///< The one that checks comes first.
    std::optional<CleanRecord> record_;
    std::optional<slice::Slice> check_;
    bool check_spoke_ = false;
};

}  // namespace cukiln::plan
