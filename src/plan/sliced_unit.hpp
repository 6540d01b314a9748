#pragma once

#include <deque>

#include "cache/observations.hpp"
#include "plan/back_end.hpp"
#include "plan/device_side.hpp"
#include "plan/host_side.hpp"

namespace cukiln::plan {

/// The jobs that compile one source file from slices. If any of them fails, the last one compiles it from whole files.
class SlicedUnit {
public:
    /// `results` has a place for each step of the plan.
    SlicedUnit(const Build& build, const Unit& unit, std::vector<StepResult>& results);

    /// Returns the last job, after which the unit's outputs exist.
    exec::JobId add_jobs(exec::Graph& graph, const std::vector<std::vector<StepId>>& step_needs);

    /// After the jobs: records what the outputs depend on.
    void observe(cache::Observations& observations) const;
    /// The user's files that the jobs wrote, each as its name and then its bytes.
    [[nodiscard]] const cache::Fields& outputs() const { return outputs_; }
    [[nodiscard]] double seconds_saved() const { return context_.seconds_saved(); }

private:
    exec::JobId add(exec::Graph& graph, const std::string& name, std::optional<StepId> step,
                    std::vector<exec::JobId> needs, std::function<void(exec::JobLog&)> work);
    exec::JobId add_preprocess(exec::Graph& graph, const std::string& name, const Pass& pass, Preprocessed& source,
                               bool names_module);
    [[nodiscard]] std::string architecture(std::size_t pass) const;
    void add_device_check(exec::Graph& graph, std::size_t pass, exec::JobId sliced, exec::JobId compiled);
    exec::JobId add_back_end(exec::Graph& graph, StepId id, std::vector<exec::JobId> needs);
    exec::JobId add_probe(exec::Graph& graph);
    exec::JobId add_host_slice(exec::Graph& graph, HostSide& host, std::vector<exec::JobId> needs);
    /// Puts the split between each cicc in `job_of` and what comes after it.
    void add_split(exec::Graph& graph, std::map<StepId, exec::JobId>& job_of);
    [[nodiscard]] Inputs all_inputs() const;
    std::string& stub();
    void collect_outputs(exec::JobLog& log);
    bool finish(exec::JobLog& log);
    bool compile_unsliced(exec::JobLog& log);

    UnitContext context_;
    std::vector<StepResult>& results_;
    BackEnd back_end_;
    std::string module_id_;
    std::optional<toolchain::HostCompiler> compiler_;
    Preprocessed host_source_;
    std::optional<HostSide> host_;
    std::deque<DeviceSide> device_;
    cache::Fields outputs_;
};

/// Writes the module id for a unit that is compiled from whole files.
void write_unsliced_module_id(const Build& build, const Unit& unit);

}  // namespace cukiln::plan
