#include "plan/nvidia/nvidia_unit.hpp"

#include "plan/module_id.hpp"

namespace cukiln::plan {

using exec::JobId;
using exec::JobLog;

NvidiaUnit::NvidiaUnit(const Build& build, const Unit& unit, std::vector<StepResult>& results)
    : UnitJobs(build, unit, results) {
    for (const Pass& pass : unit.device_passes) {
        sources_[pass.preprocess] = &device_.emplace_back(context_, pass).source;
    }
    if (unit.host) {
        host_.emplace(context_, *unit.host, host_source_);
        sources_[unit.host->pass.preprocess] = &host_source_;
    }
}

JobId NvidiaUnit::add_preprocess(exec::Graph& graph, const std::string& name, const Pass& pass, bool names_module) {
    return add(graph, "preprocess for " + name, pass.preprocess, {}, [this, &pass, names_module](JobLog& log) {
        Preprocessed& source = *sources_.at(pass.preprocess);
        if (preprocess(context_, pass, source, log) && names_module) {
            const slice::Identity identity = source.slicer->identity();
            module_id_ = write_module_id(context_.build, context_.unit, identity);
            places_in_module_id_ = module_id_holds_path(context_.build.plan, context_.unit, identity) ? Places::all : 0;
        }
        results_[pass.preprocess].output = source.output;
    });
}

std::string NvidiaUnit::architecture(std::size_t pass) const {
    return context_.step(context_.unit.device_passes[pass].compile).value("-arch");
}

void NvidiaUnit::add_device_check(exec::Graph& graph, std::size_t pass, JobId sliced, JobId compiled) {
    DeviceSide& device = device_[pass];
    const JobId checked = add(graph, "check other code for " + architecture(pass), std::nullopt, {sliced},
                              [&device](JobLog& log) { device.check(log); });
    add(graph, "messages for " + architecture(pass), std::nullopt, {compiled, checked},
        [this, &device, pass](JobLog& log) {
            device.finish(log);
            results_[context_.unit.device_passes[pass].compile].output = device.output;
        });
}

Step NvidiaUnit::back_end_step(StepId id) const {
    const bool is_host_packer = host_ && context_.unit.host && id == context_.unit.host->packer;
    return is_host_packer ? host_->packer_step() : UnitJobs::back_end_step(id);
}

JobId NvidiaUnit::add_host_slice(exec::Graph& graph, HostSide& host, std::vector<JobId> needs) {
    return add(graph, "slice for the host", std::nullopt, std::move(needs), [this, &host](JobLog& log) {
        bool passes_differ = false;
        for (const DeviceSide& pass : device_) {
            host_source_.slicer->keep(pass.source.device_variables);
            passes_differ |= pass.source.project_digest != host_source_.project_digest;
        }
        host.slice(module_id_, passes_differ, log);
    });
}

void NvidiaUnit::add_split(exec::Graph& graph, std::map<StepId, JobId>& job_of) {
    std::vector<JobId> needs;
    std::ranges::transform(job_of, std::back_inserter(needs), [](const auto& entry) { return entry.second; });
    const JobId split =
        add(graph, "split kernels", std::nullopt, needs, [this](JobLog& log) { back_end_.split(stub(), log); });
    for (auto& [step, job] : job_of) {
        job = split;
    }
}

void NvidiaUnit::add_engine_jobs(exec::Graph& graph, const StepNeeds& step_needs) {
    const Unit& unit = context_.unit;
    const JobId first = graph.jobs.size();
    std::vector<JobId> sources;
    if (unit.host) {
        sources.push_back(add_preprocess(graph, "the host", unit.host->pass, true));
    }
    for (std::size_t pass = 0; pass < device_.size(); ++pass) {
        sources.push_back(add_preprocess(graph, architecture(pass), unit.device_passes[pass], sources.empty()));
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
    if (host_ && unit.host) {
        HostSide& host = *host_;
        const JobId sliced = add_host_slice(graph, host, sources);
        std::vector<JobId> needs{
            add(graph, "cudafe++", unit.host->pass.compile, {sliced}, [&host](JobLog& log) { host.translate(log); }),
            job_of[unit.device_passes[unit.host->stub_pass].compile]};
        if (!host.attaches_fatbin()) {
            add_back_end(graph, step_needs, job_of);
            needs.push_back(job_of[unit.host->packer]);
        }
        add(graph, "host compile", unit.host->compile, needs,
            [this, &host](JobLog& log) { host.compile(stub(), log); });
        add(graph, "check unused host code", std::nullopt, {sliced}, [&host](JobLog& log) { host.check(log); });
    }
    if (!host_ || host_->attaches_fatbin()) {
        add_back_end(graph, step_needs, job_of);
    }
    for (std::size_t pass = 0; pass < device_.size(); ++pass) {
        add_device_check(graph, pass, device_jobs[pass].first, device_jobs[pass].second);
    }
}

std::string& NvidiaUnit::stub() { return device_[context_.unit.host.value_or(HostSteps{}).stub_pass].stubs; }

std::optional<std::string> NvidiaUnit::finish_engine(JobLog& log) {
    if (!host_ || !context_.unit.host) {
        return std::nullopt;
    }
    HostSide& host = *host_;
    const HostSteps& steps = *context_.unit.host;
    host.finish(stub(), std::ranges::any_of(device_, &DeviceSide::front_end_may_repeat), log);
    results_[steps.pass.compile].output = host.front_end_output;
    results_[steps.compile].output = host.compiler_output;
    std::optional<std::string> object = host.attaches_fatbin() ? host.object() : std::nullopt;
    if (host.attaches_fatbin() && !object) {
        context_.give_up("the host object has no place for the GPU code");
    }
    return object;
}

}  // namespace cukiln::plan
