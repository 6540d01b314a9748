#pragma once

#include "cache/observations.hpp"
#include "plan/back_end/back_end.hpp"
#include "plan/preprocessing/preprocess.hpp"

namespace cukiln::plan {

/// The jobs that compile one source file from slices, less those that depend on the engine.
/// If any of them fails, the last one compiles the file again from whole files.
class UnitJobs {
public:
    /// `results` has a place for each step of the plan.
    UnitJobs(const Build& build, const Unit& unit, std::vector<StepResult>& results);
    UnitJobs(const UnitJobs&) = delete;
    UnitJobs& operator=(const UnitJobs&) = delete;
    virtual ~UnitJobs() = default;

    /// Returns the last job, after which the unit's outputs exist.
    exec::JobId add_jobs(exec::Graph& graph, const StepNeeds& step_needs);

    [[nodiscard]] const std::vector<exec::JobId>& preprocessing_jobs() const { return preprocessing_jobs_; }
    /// After those: records the files that the outputs depend on.
    void observe(cache::Observations& observations) const;
    /// After all jobs: what else they depend on, if anything.
    [[nodiscard]] std::string hidden_input() const;
    /// The user's files that the jobs wrote, each as its name and then its bytes.
    [[nodiscard]] const cache::Fields& outputs() const { return outputs_; }
    [[nodiscard]] double seconds_saved() const { return context_.seconds_saved(); }

    /// In a team: those that reach the outputs.
    [[nodiscard]] Places::Set places() const;

protected:
    virtual void add_engine_jobs(exec::Graph& graph, const StepNeeds& step_needs) = 0;
    /// Settles the messages. Returns the host object, unless there is none or it is already in place.
    virtual std::optional<std::string> finish_engine(exec::JobLog& log) = 0;
    /// Where the ptxas or fatbinary step writes.
    [[nodiscard]] virtual Step back_end_step(StepId id) const { return staged(context_.step(id), id); }

    exec::JobId add(exec::Graph& graph, const std::string& name, std::optional<StepId> step,
                    std::vector<exec::JobId> needs, std::function<void(exec::JobLog&)> work);
    /// `job_of` has the jobs that write the PTX, and gains these.
    void add_back_end(exec::Graph& graph, const StepNeeds& step_needs, std::map<StepId, exec::JobId>& job_of);

    UnitContext context_;
    Places::Set places_in_module_id_ = 0;
    std::vector<StepResult>& results_;
    BackEnd back_end_;
    std::map<StepId, Preprocessed*> sources_;  ///< By their preprocessing steps.

private:
    [[nodiscard]] Inputs all_inputs() const;
    void collect_outputs(exec::JobLog& log);
    bool finish(exec::JobLog& log);
    bool compile_unsliced(exec::JobLog& log);

    std::vector<exec::JobId> preprocessing_jobs_;
    cache::Fields outputs_;
};

/// Writes the module id for a unit that is compiled from whole files.
void write_unsliced_module_id(const Build& build, const Unit& unit);

}  // namespace cukiln::plan
