#include "plan/engine.hpp"

#include "plan/clang/clang_unit.hpp"
#include "plan/command/new_host.hpp"
#include "plan/nvidia/nvidia_unit.hpp"
#include "plan/reuse/lookups.hpp"
#include "plan/team/shared_command.hpp"
#include "support/format.hpp"

namespace cukiln::plan {
namespace {

/// For a plan whose one step compiles or preprocesses one file. The preprocessor runs again, to say what it looks at.
void observe_lone_step(const Build& build, cache::Observations& observations) {
    Step step = build.plan.steps[0];
    step.tool = Tool::Preprocessor;
    std::ranges::replace(step.words, "-c", "-E");
    step.words.insert(step.words.begin() + 1, "-dI");
    step.set("-o", formatted("{}/observed.i", work_folder));
    exec::JobLog log;
    if (!build.compiler || build.run(step, log).exit_code != 0) {
        observations.spoil("the host compiler is of an unknown kind");
        return;
    }
    const std::string text = read_file(build.path(step.output()));
    if (has_clock_reading(text) || assembly_reads_files(text)) {
        observations.spoil(std::string(has_clock_reading(text) ? hidden_inputs::clock : hidden_inputs::assembly));
    }
    const Inputs inputs = find_inputs(text);
    for (const InputFile& file : inputs.files) {
        if (!file.is_system && observations.probe(file.path + ".gch")) {
            observations.spoil("the compiler may read a precompiled header");
        }
    }
    observe_preprocessor(inputs, *build.compiler, step.words, observations);
}

}  // namespace

Engine::Engine(const Build& build, std::vector<Unit> units)
    : build_(build),
      units_(std::move(units)),
      results_(build.plan.steps.size()),
      observations_(FastPath::start_observations(build)) {
    const StepNeeds step_needs = find_needs(build.plan, units_);
    std::map<StepId, exec::JobId> job_of;
    for (const Unit& unit : units_) {
        if (!build.invocation.slice) {
            write_unsliced_module_id(build, unit);
            continue;
        }
        if (build.invocation.uses_clang()) {
            sliced_.push_back(std::make_unique<ClangUnit>(build, unit, results_));
        } else {
            sliced_.push_back(std::make_unique<NvidiaUnit>(build, unit, results_));
        }
        const exec::JobId last = sliced_.back()->add_jobs(graph_, step_needs);
        for (const StepId id : unit.steps) {
            job_of[id] = last;
        }
    }
    for (StepId id = 0; id < build.plan.steps.size(); ++id) {
        if (job_of.contains(id) || build.plan.steps[id].tool == Tool::Nothing) {
            continue;
        }
        has_other_steps_ = true;
        const Step& step = build.plan.steps[id];
        exec::Job job{step.program_name(), shell_line(step.words), {}, [this, id](exec::JobLog& log) {
                          results_[id] = build_.perform(id, log);
                          return results_[id].exit_code == 0;
                      }};
        for (const StepId need : step_needs[id]) {
            job.needs.push_back(job_of.at(need));
        }
        job_of[id] = graph_.add(std::move(job));
    }
    if (build.store && !has_other_steps_) {
        add_observer();
    }
}

// It is the last job, so it takes only a core that the compilers leave idle.
void Engine::add_observer() {
    exec::Job job{"note the files read", "", {}, [this](exec::JobLog&) {
                      for (const std::unique_ptr<UnitJobs>& unit : sliced_) {
                          unit->observe(observations_);
                      }
                      return true;
                  }};
    for (const std::unique_ptr<UnitJobs>& unit : sliced_) {
        job.needs.append_range(unit->preprocessing_jobs());
    }
    graph_.add(std::move(job));
}

StepResult Engine::result() const {
    StepResult all{{"", build_.plan.warnings}};
    for (std::size_t id = 0; id < results_.size() && all.exit_code == 0; ++id) {
        all.output += results_[id].output;
        all.exit_code = results_[id].exit_code;
    }
    if (all.exit_code != 0 && !build_.invocation.uses_clang()) {
        all.output.err += advice_on_new_code(build_.plan, all.output.err);
    }
    return all;
}

bool Engine::is_recordable() const {
    const Step& first = build_.plan.steps[0];
    const bool is_lone_step = build_.plan.steps.size() == 1 && !first.output().empty() &&
                              (first.tool == Tool::HostCompiler || first.tool == Tool::Preprocessor);
    return !has_other_steps_ || is_lone_step;
}

void Engine::record(const FastPath& fast_path, const exec::GraphRun& run) {
    const Step& first = build_.plan.steps[0];
    cache::Observations observations = std::move(observations_);
    observations.check_again();
    cache::Fields outputs;
    double seconds = 0;
    Places::Set places = 0;
    if (has_other_steps_ && observations.spoiled().empty()) {
        observe_lone_step(build_, observations);
        outputs = {first.output(), read_file(build_.path(staged(first, 0).output()))};
    }
    for (const std::unique_ptr<UnitJobs>& unit : sliced_) {
        observations.spoil(unit->hidden_input());
        append(outputs, unit->outputs());
        seconds += unit->seconds_saved();
        places |= unit->places();
    }
    for (const exec::JobLog& log : run.logs) {
        seconds += log.cpu_seconds;
    }
    StageEntry entry{std::move(outputs), result().output, seconds};
    if (build_.team != nullptr && build_.team->remote) {
        SharedCommand(build_, *build_.team).store(entry, observations, places);
    }
    fast_path.record(build_, std::move(observations), std::move(entry));
}

void take_over_module_ids(Plan& plan) {
    for (Step& step : plan.steps) {
        step.remove("--gen_module_id_file", false);
    }
}

}  // namespace cukiln::plan
