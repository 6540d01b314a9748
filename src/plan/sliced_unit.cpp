#include "plan/sliced_unit.hpp"

#include <fmt/format.h>

#include <numeric>

#include "plan/lookups.hpp"
#include "plan/module_id.hpp"

namespace cukiln::plan {

using exec::JobId;
using exec::JobLog;

SlicedUnit::SlicedUnit(const Build& build, const Unit& unit, std::vector<StepResult>& results)
    : context_(build, unit), results_(results), back_end_(context_) {
    for (const Pass& pass : unit.device_passes) {
        device_.emplace_back(context_, pass);
    }
    if (unit.host) {
        host_.emplace(context_, *unit.host, host_source_);
    }
}

JobId SlicedUnit::add(exec::Graph& graph, const std::string& name, std::optional<StepId> step, std::vector<JobId> needs,
                      std::function<void(JobLog&)> work) {
    return graph.add({fmt::format("{}: {}", context_.unit.source, name),
                      step ? shell_line(context_.step(*step).words) : "", std::move(needs),
                      [this, work = std::move(work)](JobLog& log) {
                          if (!context_.gave_up()) {
                              work(log);
                          }
                          return true;
                      }});
}

JobId SlicedUnit::add_preprocess(exec::Graph& graph, const std::string& name, const Pass& pass, Preprocessed& source,
                                 bool names_module) {
    return add(graph, "preprocess for " + name, pass.preprocess, {}, [this, &pass, &source, names_module](JobLog& log) {
        if (preprocess(context_, pass, source, log) && names_module) {
            module_id_ = write_module_id(context_.build, context_.unit, source.slicer->identity());
        }
        results_[pass.preprocess].output = source.output;
    });
}

std::string SlicedUnit::architecture(std::size_t pass) const {
    return context_.step(context_.unit.device_passes[pass].compile).value("-arch");
}

void SlicedUnit::add_device_check(exec::Graph& graph, std::size_t pass, JobId sliced, JobId compiled) {
    DeviceSide& device = device_[pass];
    const JobId checked = add(graph, "check other code for " + architecture(pass), std::nullopt, {sliced},
                              [&device](JobLog& log) { device.check(log); });
    add(graph, "messages for " + architecture(pass), std::nullopt, {compiled, checked},
        [this, &device, pass](JobLog& log) {
            device.finish(log);
            results_[context_.unit.device_passes[pass].compile].output = device.output;
        });
}

JobId SlicedUnit::add_back_end(exec::Graph& graph, StepId id, std::vector<JobId> needs) {
    const Step& planned = context_.step(id);
    const std::string name = planned.tool == Tool::Assembler ? "ptxas for " + planned.value("-arch") : "fatbinary";
    return add(graph, name, id, std::move(needs), [this, id, &planned](JobLog& log) {
        Step step = host_ && context_.unit.host && id == context_.unit.host->packer ? host_->packer_step()
                                                                                    : staged(planned, id);
        // The user's own output, as with -ptx, is still in the work folder.
        for (const Pass& pass : context_.unit.device_passes) {
            if (const Step& compile = context_.step(pass.compile); compile.output() == step.input()) {
                step.set_input(staged(compile, pass.compile).output());
            }
        }
        results_[id].output = back_end_.run(step, log);
    });
}

JobId SlicedUnit::add_probe(exec::Graph& graph) {
    return add(graph, "identify the host compiler", std::nullopt, {}, [this](JobLog&) {
        compiler_ =
            probe_compiler(context_.step(context_.unit.device_passes[0].preprocess), context_.build.plan.environment);
    });
}

JobId SlicedUnit::add_host_slice(exec::Graph& graph, HostSide& host, std::vector<JobId> needs) {
    if (context_.build.store) {
        needs.push_back(add_probe(graph));
    }
    return add(graph, "slice for the host", std::nullopt, std::move(needs), [this, &host](JobLog& log) {
        bool passes_differ = false;
        for (const DeviceSide& pass : device_) {
            host_source_.slicer->keep(pass.source.device_variables);
            passes_differ |= pass.source.project_digest != host_source_.project_digest;
        }
        host.slice(module_id_, compiler_, passes_differ, log);
    });
}

void SlicedUnit::add_split(exec::Graph& graph, std::map<StepId, JobId>& job_of) {
    std::vector<JobId> needs;
    std::ranges::transform(job_of, std::back_inserter(needs), [](const auto& entry) { return entry.second; });
    const JobId split =
        add(graph, "split kernels", std::nullopt, needs, [this](JobLog& log) { back_end_.split(stub(), log); });
    for (auto& [step, job] : job_of) {
        job = split;
    }
}

JobId SlicedUnit::add_jobs(exec::Graph& graph, const std::vector<std::vector<StepId>>& step_needs) {
    const Unit& unit = context_.unit;
    const JobId first = graph.jobs.size();
    std::vector<JobId> sources;
    if (unit.host) {
        sources.push_back(add_preprocess(graph, "the host", unit.host->pass, host_source_, true));
    }
    for (std::size_t pass = 0; pass < device_.size(); ++pass) {
        sources.push_back(
            add_preprocess(graph, architecture(pass), unit.device_passes[pass], device_[pass].source, sources.empty()));
    }
    std::map<StepId, JobId> job_of;
    std::vector<std::pair<JobId, JobId>> device_jobs;
    for (std::size_t pass = 0; pass < device_.size(); ++pass) {
        DeviceSide& device = device_[pass];
        const JobId source = sources[pass + (host_ ? 1 : 0)];
        const JobId sliced = add(graph, "slice for " + architecture(pass), std::nullopt,
                                 source == first ? std::vector{source} : std::vector{first, source},
                                 [this, &device](JobLog& log) { device.slice(module_id_, log); });
        const StepId step = unit.device_passes[pass].compile;
        job_of[step] = add(graph, "cicc for " + architecture(pass), step, {sliced},
                           [&device](JobLog& log) { device.compile(log); });
        device_jobs.emplace_back(sliced, job_of[step]);
    }
    if (back_end_.may_split()) {
        add_split(graph, job_of);
    }
    const auto add_back_ends = [&] {
        for (const StepId id : unit.back_end) {
            std::set<JobId> needs;
            std::ranges::transform(step_needs[id], std::inserter(needs, needs.end()),
                                   [&](StepId need) { return job_of.at(need); });
            job_of[id] = add_back_end(graph, id, {needs.begin(), needs.end()});
        }
    };
    if (host_ && unit.host) {
        HostSide& host = *host_;
        const JobId sliced = add_host_slice(graph, host, sources);
        std::vector<JobId> needs{
            add(graph, "cudafe++", unit.host->pass.compile, {sliced}, [&host](JobLog& log) { host.translate(log); }),
            job_of[unit.device_passes[unit.host->stub_pass].compile]};
        if (!host.attaches_fatbin()) {
            add_back_ends();
            needs.push_back(job_of[unit.host->packer]);
        }
        add(graph, "host compile", unit.host->compile, needs,
            [this, &host](JobLog& log) { host.compile(stub(), log); });
        add(graph, "check unused host code", std::nullopt, {sliced}, [&host](JobLog& log) { host.check(log); });
    } else if (context_.build.store) {
        add_probe(graph);
    }
    if (!host_ || host_->attaches_fatbin()) {
        add_back_ends();
    }
    for (std::size_t pass = 0; pass < device_.size(); ++pass) {
        add_device_check(graph, pass, device_jobs[pass].first, device_jobs[pass].second);
    }
    std::vector<JobId> all(graph.jobs.size() - first);
    std::iota(all.begin(), all.end(), first);
    return graph.add({unit.source + ": finish", "", all, [this](JobLog& log) { return finish(log); }});
}

std::string& SlicedUnit::stub() { return device_[context_.unit.host.value_or(HostSteps{}).stub_pass].stubs; }

Inputs SlicedUnit::all_inputs() const {
    Inputs inputs;
    for (const StepId id : context_.unit.steps) {
        for (std::size_t pass = 0; pass < device_.size(); ++pass) {
            if (context_.unit.device_passes[pass].preprocess == id) {
                inputs.add(device_[pass].source.inputs);
            }
        }
        if (context_.unit.host && context_.unit.host->pass.preprocess == id) {
            inputs.add(host_source_.inputs);
        }
    }
    return inputs;
}

void SlicedUnit::collect_outputs(JobLog& log) {
    const Unit& unit = context_.unit;
    if (host_ && unit.host) {
        HostSide& host = *host_;
        const HostSteps& steps = *unit.host;
        host.finish(stub(), std::ranges::any_of(device_, &DeviceSide::front_end_may_repeat), log);
        results_[steps.pass.compile].output = host.front_end_output;
        results_[steps.compile].output = host.compiler_output;
    }
    for (const StepId id : unit.steps) {
        const Step& step = context_.step(id);
        std::optional<std::string> bytes;
        if (step.tool == Tool::Dependencies) {
            bytes = dependency_rule(all_inputs(), context_.build.invocation);
        } else if (step.tool == Tool::HostCompiler && host_ && host_->attaches_fatbin()) {
            if (bytes = host_->object(); !bytes) {
                context_.give_up("the host object has no place for the GPU code");
            }
        } else if (step.tool != Tool::HostCompiler && !step.output().empty() && !is_temporary(step.output())) {
            bytes = read_file(context_.build.path(staged(step, id).output()));
        }
        if (bytes) {
            outputs_.push_back(step.output());
            outputs_.push_back(std::move(*bytes));
        }
    }
}

bool SlicedUnit::finish(JobLog& log) {
    if (!context_.gave_up()) {
        collect_outputs(log);
    }
    host_source_.release();
    if (context_.gave_up()) {
        return !interrupted() && compile_unsliced(log);
    }
    for (std::size_t at = 0; at < outputs_.size(); at += 2) {
        replace_file(context_.build.path(outputs_[at]), outputs_[at + 1]);
    }
    return true;
}

bool SlicedUnit::compile_unsliced(JobLog& log) {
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
        fmt::format("{}: compiled again from whole files, because {}", unit.source, context_.reason_for_giving_up()));
    return true;
}

void SlicedUnit::observe(cache::Observations& observations) const {
    const auto reads_clock = [](const DeviceSide& pass) { return pass.source.has_clock_reading; };
    if (context_.gave_up() || !compiler_) {
        observations.spoil(context_.gave_up() ? "it was compiled from whole files"
                                              : "the host compiler is of an unknown kind");
    } else if (host_source_.has_clock_reading || std::ranges::any_of(device_, reads_clock)) {
        observations.spoil("it may use __DATE__, __TIME__ or __TIMESTAMP__");
    } else if (host_ && host_->reads_hidden_files()) {
        observations.spoil("its inline assembly reads a file");
    } else {
        const Inputs inputs = all_inputs();
        observe_preprocessor(inputs, *compiler_, context_.step(context_.unit.device_passes[0].preprocess).words,
                             observations);
        for (const InputFile& file : device_[0].has_line_table() ? inputs.files : std::vector<InputFile>{}) {
            observations.use_stamp(file.path);
        }
        for (const StepId id : context_.unit.steps) {
            for (const std::string& path : Build::named_files(context_.step(id))) {
                observations.read(path);
            }
        }
        for (const std::string& path : generated_code_headers(*compiler_)) {
            observations.read(path);
        }
    }
}

void write_unsliced_module_id(const Build& build, const Unit& unit) {
    write_module_id(build, unit, digest_of(try_read_file(unit.source).value_or("")));
}

}  // namespace cukiln::plan
