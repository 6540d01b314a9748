// One entry for each command holds its last run: the outputs' names and bytes, then the observations.

#include "plan/fast_path.hpp"

#include <fmt/format.h>

#include "plan/lookups.hpp"
#include "plan/unit_context.hpp"
#include "support/build_id.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view stage = "whole command";
constexpr std::string_view scratch_name = "<scratch>";

std::string without_scratch_folder(std::string_view path, const Invocation& invocation) {
    return replace_all(path, invocation.scratch_folder, scratch_name);
}

}  // namespace

FastPath::FastPath(const cache::Store& store, const std::string& nvcc, const Invocation& invocation,
                   const Environment& environment)
    : store_(store), nvcc_(nvcc), invocation_(invocation) {
    Key key("command");
    key.add("cukiln", build_id())
        .add("nvcc", nvcc)
        .add("folder", fs::current_path().string())
        .add("engine", invocation.uses_clang() ? toolchain::clang_options(invocation.platform) : Words{"nvidia"})
        .add("compiler", invocation.host_compiler);
    for (const std::string& word : invocation.arguments) {
        key.add("argument", without_scratch_folder(word, invocation));
    }
    key_ = key.add("variable", compiler_variables(environment, true)).digest();
}

std::optional<Output> FastPath::replay(Tally& tally) const {
    const std::string label = !invocation_.scratch_folder.empty() ? invocation_.files.at(0)
                              : invocation_.output.empty()        ? "this command"
                                                                  : invocation_.output;
    const std::optional<StageEntry> entry = entry_of(store_.get(key_));
    if (!entry || entry->files.empty()) {
        tally.look_up(label, stage, "no earlier run with these options is recorded");
        return std::nullopt;
    }
    if (const std::optional<cache::Change> change = cache::first_change(entry->files.back())) {
        tally.count(fmt::format("miss/{}/a file {}", stage, change->what));
        tally.explain(fmt::format("{}: {}: rebuilt: {} {}", label, stage, change->path, change->what));
        return std::nullopt;
    }
    for (std::size_t at = 0; at + 1 < entry->files.size(); at += 2) {
        replace_file(replace_all(entry->files[at], scratch_name, invocation_.scratch_folder), entry->files[at + 1]);
    }
    tally.look_up(label, stage, "", entry->seconds);
    return entry->output;
}

cache::Observations FastPath::start_observations(const Build& build) const {
    cache::Observations observations(start_ns_);
    if (invocation_.depends_on_machine || build.host_options.depends_on_machine) {
        observations.spoil("an option asks about this machine");
    } else if (build.host_options.mode >= HostMode::SideEffects) {
        observations.spoil("of " + build.host_options.cause);
    } else if (build.plan.reads_user_variables) {
        observations.spoil("an option names an environment variable");
    }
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
    observations.move_start(build.start_ns);
    return observations;
}

void FastPath::record(const cache::Observations& observations, cache::Fields outputs, const Output& messages,
                      double seconds, Tally& tally) const {
    if (!observations.spoiled().empty()) {
        tally.explain("this run is not recorded as a whole, because " + observations.spoiled());
        return;
    }
    for (std::size_t at = 0; at < outputs.size(); at += 2) {
        outputs[at] = without_scratch_folder(outputs[at], invocation_);
    }
    outputs.push_back(observations.serialize());
    store_.put(key_, fields_of({std::move(outputs), messages, seconds}));
}

}  // namespace cukiln::plan
