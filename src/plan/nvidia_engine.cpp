#include "plan/nvidia_engine.hpp"

#include <fmt/format.h>

namespace cukiln::plan {

NvidiaEngine::NvidiaEngine(const Build& build, std::vector<Unit> units)
    : build_(build), units_(std::move(units)), results_(build.plan.steps.size()) {
    const std::vector<std::vector<StepId>> step_needs = find_needs(build.plan, units_);
    std::map<StepId, exec::JobId> job_of;
    for (const Unit& unit : units_) {
        if (!build.invocation.slice) {
            write_unsliced_module_id(build, unit);
            continue;
        }
        const exec::JobId last = sliced_.emplace_back(build, unit, results_).add_jobs(graph_, step_needs);
        for (const StepId id : unit.steps) {
            job_of[id] = last;
        }
    }
    for (StepId id = 0; id < build.plan.steps.size(); ++id) {
        if (job_of.contains(id)) {
            continue;
        }
        has_other_steps_ = true;
        const Step& step = build.plan.steps[id];
        exec::Job job{step.program_name(), shell_line(step.words), {}, [this, id](exec::JobLog& log) {
                          results_[id] = build_.perform(id, log);
                          return results_[id].exit_code == 0;
                      }};
        std::ranges::transform(step_needs[id], std::back_inserter(job.needs),
                               [&](StepId need) { return job_of.at(need); });
        job_of[id] = graph_.add(std::move(job));
    }
}

StepResult NvidiaEngine::result() const {
    StepResult all{{"", build_.plan.warnings}};
    for (std::size_t id = 0; id < results_.size() && all.exit_code == 0; ++id) {
        all.output += results_[id].output;
        all.exit_code = results_[id].exit_code;
    }
    return all;
}

void NvidiaEngine::record(const FastPath& fast_path, const exec::GraphRun& run) const {
    if (has_other_steps_) {
        return;
    }
    cache::Observations observations = fast_path.start_observations(build_);
    cache::Fields outputs;
    double seconds = 0;
    for (const SlicedUnit& unit : sliced_) {
        unit.observe(observations);
        outputs.insert(outputs.end(), unit.outputs().begin(), unit.outputs().end());
        seconds += unit.seconds_saved();
    }
    for (const exec::JobLog& log : run.logs) {
        seconds += log.cpu_seconds;
    }
    fast_path.record(observations, std::move(outputs), result().output, seconds, build_.tally);
}

void take_over_module_ids(Plan& plan) {
    for (Step& step : plan.steps) {
        step.remove("--gen_module_id_file", false);
    }
}

}  // namespace cukiln::plan
