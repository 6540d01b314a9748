#include "plan/command/units.hpp"

#include <set>
#include <utility>

#include "support/format.hpp"

namespace cukiln::plan {
namespace {

template <typename Predicate>
std::optional<StepId> find_step(const Plan& plan, Tool tool, Predicate matches) {
    const auto found =
        std::ranges::find_if(plan.steps, [&](const Step& step) { return step.tool == tool && matches(step); });
    return found == plan.steps.end() ? std::nullopt : std::optional(static_cast<StepId>(found - plan.steps.begin()));
}

std::optional<Pass> pass_of(const Plan& plan, StepId compile) {
    const std::string input = plan.steps[compile].input();
    const std::optional<StepId> preprocess =
        find_step(plan, Tool::Preprocessor, [&](const Step& step) { return step.output() == input; });
    return preprocess && *preprocess < compile && is_temporary(input) ? std::optional(Pass{*preprocess, compile})
                                                                      : std::nullopt;
}

std::string in_work_folder(const std::string& name) { return formatted("{}/{}", work_folder, name); }

std::optional<HostSteps> host_steps(const Plan& plan, Pass pass, const std::vector<Pass>& device_passes) {
    const Step& front_end = plan.steps[pass.compile];
    const auto stub =
        std::ranges::find(device_passes, in_work_folder(front_end.value("--stub_file_name")),
                          [&](const Pass& device) { return plan.steps[device.compile].value("--stub_file_name"); });
    if (stub == device_passes.end()) {
        return std::nullopt;
    }
    const std::string embedded = in_work_folder(plan.steps[stub->compile].value("--include_file_name"));
    const auto compile = find_step(plan, Tool::HostCompiler, [&](const Step& step) {
        return step.input() == front_end.value("--gen_c_file_name");
    });
    const auto packer =
        find_step(plan, Tool::Packer, [&](const Step& step) { return step.value("--embedded-fatbin") == embedded; });
    if (!compile || !packer) {
        return std::nullopt;
    }
    return HostSteps{pass, *compile, *packer, static_cast<std::size_t>(stub - device_passes.begin())};
}

/// The steps that take the device compiler's results further, up to the host compile.
std::vector<StepId> back_end_of(const Plan& plan, const std::vector<Pass>& device_passes) {
    std::set<std::string> files;
    for (const Pass& pass : device_passes) {
        files.insert({plan.steps[pass.compile].output(), plan.steps[pass.compile].value("-olto")});
    }
    files.erase("");
    std::vector<StepId> back_end;
    for (StepId id = device_passes.front().compile; id < plan.steps.size(); ++id) {
        const Step& step = plan.steps[id];
        Words inputs = step.temporary_files();
        inputs.push_back(step.input());
        if ((step.tool == Tool::Assembler || step.tool == Tool::Packer) &&
            std::ranges::any_of(inputs, [&](const std::string& file) { return files.contains(file); })) {
            back_end.push_back(id);
            files.insert(step.output());
        }
    }
    return back_end;
}

std::optional<Unit> make_unit(const Plan& plan, const std::vector<StepId>& compiles) {
    Unit unit;
    std::vector<Pass> host_passes;
    for (const StepId compile : compiles) {
        const std::optional<Pass> pass = pass_of(plan, compile);
        if (!pass) {
            return std::nullopt;
        }
        (plan.steps[compile].tool == Tool::FrontEnd ? host_passes : unit.device_passes).push_back(*pass);
        unit.steps.insert(unit.steps.end(), {pass->preprocess, pass->compile});
    }
    if (unit.device_passes.empty() || host_passes.size() > 1) {
        return std::nullopt;
    }
    unit.source = plan.steps[unit.device_passes[0].preprocess].input();
    unit.back_end = back_end_of(plan, unit.device_passes);
    unit.steps.append_range(unit.back_end);
    if (!host_passes.empty()) {
        unit.host = host_steps(plan, host_passes[0], unit.device_passes);
        if (!unit.host || !std::ranges::contains(unit.back_end, unit.host->packer)) {
            return std::nullopt;
        }
        unit.steps.push_back(unit.host->compile);
    }
    for (StepId id = 0; id < plan.steps.size(); ++id) {
        if (plan.steps[id].tool == Tool::Dependencies &&
            std::ranges::contains(preprocessors_for(plan, id), unit.device_passes[0].preprocess)) {
            unit.dependencies = id;
            unit.steps.push_back(id);
        }
    }
    std::ranges::sort(unit.steps);
    return unit;
}

}  // namespace

std::vector<StepId> preprocessors_for(const Plan& plan, StepId dependencies) {
    std::vector<StepId> found;
    for (StepId id = dependencies; id > 0 && plan.steps[id - 1].tool != Tool::Dependencies; --id) {
        if (plan.steps[id - 1].tool == Tool::Preprocessor) {
            found.insert(found.begin(), id - 1);
        }
    }
    return found;
}

std::optional<std::vector<Unit>> find_units(const Plan& plan) {
    std::map<std::string, std::vector<StepId>> by_module;
    for (StepId id = 0; id < plan.steps.size(); ++id) {
        const Step& step = plan.steps[id];
        if (step.tool == Tool::FrontEnd || step.tool == Tool::DeviceCompiler) {
            by_module[step.value("--module_id_file_name")].push_back(id);
        } else if (step.tool == Tool::Dependencies && preprocessors_for(plan, id).empty()) {
            return std::nullopt;
        }
    }
    std::vector<Unit> units;
    for (const auto& [module_file, compiles] : by_module) {
        std::optional<Unit> unit = is_temporary(module_file) ? make_unit(plan, compiles) : std::nullopt;
        if (!unit) {
            return std::nullopt;
        }
        units.push_back(std::move(*unit));
    }
    std::ranges::sort(units, {}, [](const Unit& unit) { return unit.steps.front(); });
    return units;
}

StepNeeds find_needs(const Plan& plan, const std::vector<Unit>& units) {
    StepNeeds needs;
    std::map<std::string, StepId> last_named_by;
    for (StepId id = 0; id < plan.steps.size(); ++id) {
        const Step& step = plan.steps[id];
        std::set<StepId> earlier;
        Words files = step.temporary_files();
        std::ranges::copy_if(step.words, std::back_inserter(files),
                             [&](const std::string& word) { return last_named_by.contains(word); });
        if (!step.output().empty()) {
            files.push_back(step.output());
        }
        std::erase(files, step.value("--module_id_file_name"));  // cukiln writes it first.
        for (const std::string& file : files) {
            if (const auto [entry, is_new] = last_named_by.try_emplace(file, id); entry->second != id) {
                earlier.insert(std::exchange(entry->second, id));
            }
        }
        needs.emplace_back(earlier.begin(), earlier.end());
        if (step.tool == Tool::Dependencies) {
            needs.back() = preprocessors_for(plan, id);
        }
    }
    // The generated host code includes files that its compile does not name.
    for (const Unit& unit : units) {
        if (unit.host) {
            needs[unit.host->compile].insert(needs[unit.host->compile].end(),
                                             {unit.host->packer, unit.device_passes[unit.host->stub_pass].compile});
        }
    }
    return needs;
}

}  // namespace cukiln::plan
