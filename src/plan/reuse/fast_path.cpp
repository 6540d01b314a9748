// One entry for each command holds its last run: the outputs' names and bytes, then the observations.

#include "plan/reuse/fast_path.hpp"

#include "plan/reuse/lookups.hpp"
#include "plan/team/shared_command.hpp"
#include "support/build_id.hpp"
#include "support/format.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view stage = "whole command";

Digest key_of(const std::string& nvcc, const Invocation& invocation, const Environment& environment) {
    Key key("command");
    key.add("cukiln", build_id())
        .add("nvcc", nvcc)
        .add("folder", fs::current_path().string())
        .add("engine", invocation.uses_clang() ? toolchain::clang_options(invocation.platform) : Words{"nvidia"})
        .add("compiler", invocation.host_compiler);
    for (const std::string& word : invocation.arguments) {
        key.add("argument", invocation.without_scratch_folder(word));
    }
    return key.add("variable", compiler_variables(environment, true)).digest();
}

}  // namespace

FastPath::FastPath(const cache::Store& store, const std::string& nvcc, const Invocation& invocation,
                   const Environment& environment)
    : store_(store),
      nvcc_(nvcc),
      invocation_(invocation),
      key_(key_of(nvcc, invocation, environment)),
      last_plan_(store, key_, invocation, environment) {}

std::string FastPath::label() const {
    return !invocation_.scratch_folder.empty() ? invocation_.files.at(0)
           : invocation_.output.empty()        ? "this command"
                                               : invocation_.output;
}

std::optional<Output> FastPath::replay(Tally& tally) {
    const std::string label = this->label();
    const std::optional<StageEntry> entry = entry_of(store_.get(key_));
    if (!entry || entry->files.empty()) {
        is_first_run_ = true;
        return std::nullopt;
    }
    if (const std::optional<cache::Change> change = cache::first_change(entry->files.back())) {
        tally.count(formatted("miss/{}/a file {}", stage, change->what));
        tally.explain(formatted("{}: {}: rebuilt: {} {}", label, stage, change->path, change->what));
        return std::nullopt;
    }
    for (std::size_t at = 0; at + 1 < entry->files.size(); at += 2) {
        replace_file(replace_all(entry->files[at], Invocation::scratch_name, invocation_.scratch_folder),
                     entry->files[at + 1]);
    }
    tally.look_up(label, stage, "", entry->seconds);
    return entry->output;
}

void FastPath::count_first_run(Tally& tally) const {
    if (is_first_run_) {
        tally.look_up(label(), stage, "no earlier run with these options is recorded");
    }
}

cache::Observations FastPath::start_observations(const Build& build) {
    cache::Observations observations(build.start_ns);
    if (build.invocation.depends_on_machine || build.host_options.depends_on_machine) {
        observations.spoil("an option asks about this machine");
    } else if (build.host_options.mode >= HostMode::SideEffects) {
        observations.spoil("of " + build.host_options.cause);
    } else if (build.plan.reads_user_variables) {
        observations.spoil("an option names an environment variable");
    }
    return observations;
}

void FastPath::observe_tools(const Build& build, cache::Observations& observations) const {
    if (build.compiler) {
        observe_compiler(*build.compiler, observations);
    }
    observations.move_start(start_ns_);
    const Environment& environment = build.plan.environment;
    observations.use_stamp(nvcc_);
    for (const std::string& path : {value_of(environment, "_HERE_") + "/nvcc",
                                    value_of(environment, "_HERE_") + "/nvcc.profile", build.plan.libdevice()}) {
        if (observations.probe(path)) {
            observations.use_stamp(path);
        }
    }
    for (const Step& step : build.plan.steps) {
        if (step.tool != Tool::Dependencies && step.tool != Tool::Nothing) {
            observations.use_stamp(build.program(step));
        }
    }
    for (const std::string& path : invocation_.option_files) {
        observations.read(path);
    }
}

std::optional<Output> FastPath::replay_shared(const Build& build) const {
    cache::Observations observations = start_observations(build);
    if (build.team == nullptr || !build.team->remote || !observations.spoiled().empty()) {
        return std::nullopt;
    }
    const std::optional<StageEntry> entry = SharedCommand(build, *build.team).fetch(observations);
    build.tally.look_up(label(), "shared command", entry ? "" : "no one has built it with these files",
                        entry ? entry->seconds : 0);
    if (!entry) {
        return std::nullopt;
    }
    for (std::size_t at = 0; at < entry->files.size(); at += 2) {
        replace_file(entry->files[at], entry->files[at + 1]);
    }
    record(build, std::move(observations), *entry);
    return entry->output;
}

void FastPath::record(const Build& build, cache::Observations observations, StageEntry entry) const {
    Tally& tally = build.tally;
    cache::Fields& outputs = entry.files;
    cache::Observations tools = start_observations(build);
    observe_tools(build, tools);
    last_plan_.keep(nvcc_, build, tools);
    observe_tools(build, observations);
    if (!observations.spoiled().empty()) {
        tally.explain("this run is not recorded as a whole, because " + observations.spoiled());
        return;
    }
    for (std::size_t at = 0; at < outputs.size(); at += 2) {
        outputs[at] = invocation_.without_scratch_folder(outputs[at]);
    }
    outputs.push_back(observations.serialize());
    store_.put(key_, fields_of(std::move(entry)));
}

}  // namespace cukiln::plan
