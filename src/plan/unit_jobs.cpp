#include "plan/unit_jobs.hpp"

#include <numeric>

#include "plan/module_id.hpp"
#include "plan/nvidia/host_side.hpp"
#include "plan/reuse/lookups.hpp"
#include "support/format.hpp"

namespace cukiln::plan {

using exec::JobId;
using exec::JobLog;

UnitJobs::UnitJobs(const Build& build, const Unit& unit, std::vector<StepResult>& results)
    : context_(build, unit), results_(results), back_end_(context_) {}

JobId UnitJobs::add(exec::Graph& graph, const std::string& name, std::optional<StepId> step, std::vector<JobId> needs,
                    std::function<void(JobLog&)> work) {
    if (step && sources_.contains(*step)) {
        preprocessing_jobs_.push_back(graph.jobs.size());
    }
    return graph.add({formatted("{}: {}", context_.unit.source, name),
                      step ? shell_line(context_.step(*step).words) : "", std::move(needs),
                      [this, work = std::move(work)](JobLog& log) {
                          if (!context_.gave_up()) {
                              work(log);
                          }
                          return true;
                      }});
}

void UnitJobs::add_back_end(exec::Graph& graph, const StepNeeds& step_needs, std::map<StepId, JobId>& job_of) {
    for (const StepId id : context_.unit.back_end) {
        std::set<JobId> needs;
        std::ranges::transform(step_needs[id], std::inserter(needs, needs.end()),
                               [&](StepId need) { return job_of.at(need); });
        const Step& planned = context_.step(id);
        const std::string name = planned.tool == Tool::Assembler ? "ptxas for " + planned.value("-arch") : "fatbinary";
        job_of[id] = add(graph, name, id, {needs.begin(), needs.end()}, [this, id](JobLog& log) {
            Step step = back_end_step(id);
            // The user's own output, as with -ptx, is still in the work folder.
            for (const Pass& pass : context_.unit.device_passes) {
                if (const Step& compile = context_.step(pass.compile); compile.output() == step.input()) {
                    step.set_input(staged(compile, pass.compile).output());
                }
            }
            results_[id].output = back_end_.run(step, log);
        });
    }
}

JobId UnitJobs::add_jobs(exec::Graph& graph, const StepNeeds& step_needs) {
    const JobId first = graph.jobs.size();
    add_engine_jobs(graph, step_needs);
    std::vector<JobId> all(graph.jobs.size() - first);
    std::ranges::iota(all, first);
    return graph.add({context_.unit.source + ": finish", "", all, [this](JobLog& log) { return finish(log); }});
}

Inputs UnitJobs::all_inputs() const {
    Inputs inputs;
    for (const auto& [step, source] : sources_) {
        inputs.add(source->inputs);
    }
    return inputs;
}

Places::Set UnitJobs::places() const {
    Places::Set places = places_in_module_id_;
    for (const auto& [step, source] : sources_) {
        places |= source->places;
    }
    return places;
}

void UnitJobs::collect_outputs(JobLog& log) {
    std::optional<std::string> object = finish_engine(log);
    for (const StepId id : context_.gave_up() ? std::vector<StepId>{} : context_.unit.steps) {
        const Step& step = context_.step(id);
        std::optional<std::string> bytes;
        if (step.tool == Tool::Dependencies) {
            bytes = dependency_rule(all_inputs(), context_.build.invocation);
        } else if (step.tool == Tool::HostCompiler) {
            bytes.swap(object);
        } else if (!step.output().empty() && !is_temporary(step.output())) {
            bytes = read_file(context_.build.path(staged(step, id).output()));
        }
        if (bytes) {
            outputs_.push_back(step.output());
            outputs_.push_back(std::move(*bytes));
        }
    }
}

bool UnitJobs::finish(JobLog& log) {
    if (!context_.gave_up()) {
        collect_outputs(log);
    }
    for (const auto& [step, source] : sources_) {
        source->release();
    }
    if (context_.gave_up()) {
        return !interrupted() && compile_unsliced(log);
    }
    for (std::size_t at = 0; at < outputs_.size(); at += 2) {
        replace_file(context_.build.path(outputs_[at]), outputs_[at + 1]);
    }
    return true;
}

bool UnitJobs::compile_unsliced(JobLog& log) {
    const Build& build = context_.build;
    const Unit& unit = context_.unit;
    for (const StepId id : unit.steps) {
        results_[id] = {};
    }
    write_unsliced_module_id(build, unit);
    for (const StepId id : unit.steps) {
        if (results_[id] = build.perform(id, log); results_[id].exit_code != 0) {
            return false;
        }
    }
    log.notes.emplace_back("unsliced retry");
    build.tally.count("unsliced retries");
    build.tally.explain(
        formatted("{}: compiled again from whole files, because {}", unit.source, context_.reason_for_giving_up()));
    return true;
}

std::string UnitJobs::hidden_input() const {
    if (context_.gave_up()) {
        return "it was compiled from whole files";
    }
    for (const auto& [step, source] : sources_) {
        if (!source->hidden_input.empty()) {
            return source->hidden_input;
        }
    }
    return "";
}

void UnitJobs::observe(cache::Observations& observations) const {
    const Build& build = context_.build;
    const Pass& pass = context_.unit.device_passes[0];
    if (!build.compiler) {
        observations.spoil("the host compiler is of an unknown kind");
        return;
    }
    const Inputs inputs = all_inputs();
    observe_preprocessor(inputs, *build.compiler, context_.step(pass.preprocess).words, observations);
    for (const InputFile& file :
         context_.step(pass.compile).has_line_table() ? inputs.files : std::vector<InputFile>{}) {
        observations.use_stamp(file.path);
    }
    for (const StepId id : context_.unit.steps) {
        for (const std::string& path : Build::named_files(context_.step(id))) {
            observations.read(path);
        }
    }
    for (const std::string& path : generated_code_headers(*build.compiler)) {
        observations.read(path);
    }
}

void write_unsliced_module_id(const Build& build, const Unit& unit) {
    if (!build.invocation.uses_clang()) {
        write_module_id(build, unit, {digest_of(try_read_file(unit.source).value_or(""))});
    }
}

}  // namespace cukiln::plan
