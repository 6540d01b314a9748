#pragma once

#include "exec/scheduler.hpp"
#include "plan/reuse/fast_path.hpp"
#include "plan/unit_jobs.hpp"

namespace cukiln::plan {

/// A plan as a job graph, with each CUDA source compiled from slices.
class Engine {
public:
    Engine(const Build& build, std::vector<Unit> units);

    [[nodiscard]] const exec::Graph& graph() const { return graph_; }

    /// After the graph has run: the messages in nvcc's order, up to the first step that failed, and that step's exit
    /// code.
    [[nodiscard]] StepResult result() const;
    /// After a recordable graph has succeeded: lets the fast path replay it.
    void record(const FastPath& fast_path, const exec::GraphRun& run);
    /// Whether all that the command reads can be known: it only compiles CUDA sources, or one other source.
    [[nodiscard]] bool is_recordable() const;

private:
    void add_observer();

    const Build& build_;
    std::vector<Unit> units_;
    std::vector<StepResult> results_;
    std::vector<std::unique_ptr<UnitJobs>> sliced_;
    exec::Graph graph_;
    cache::Observations observations_;
    bool has_other_steps_ = false;
};

/// Leaves it to cukiln to name each module, which frees the host and device sides from waiting for each other.
void take_over_module_ids(Plan& plan);

}  // namespace cukiln::plan
