// The key is the plan, the tools and the source. The entry is each output, then the headers that were read and looked
// for, then the places that the output names and where they were, then the messages. An output that names the checkout
// is of use only in that folder, and goes under a second key that holds the folder, so that checkouts do not compete.

#include "plan/team/shared_command.hpp"

#include "plan/reuse/lookups.hpp"
#include "support/build_id.hpp"
#include "support/format.hpp"

namespace cukiln::plan {

SharedCommand::SharedCommand(const Build& build, Team& team) : team_(team) {
    const Invocation& invocation = build.invocation;
    const auto portable = [&](std::string_view word) {
        return team.places.portable(invocation.without_scratch_folder(word));
    };
    is_possible_ = build.compiler && !invocation.depends_on_machine && build.host_options.mode < HostMode::SideEffects;
    is_always_bound_ = build.host_options.mode >= HostMode::Positions || build.plan.steps.size() == 1;
    key_.add("cukiln", build_id())
        .add("compiler", build.compiler_identity())
        .add("libdevice", build.identity_of(build.plan.libdevice()));
    for (const Step& step : build.plan.steps) {
        if (!step.output().empty() && !is_temporary(step.output())) {
            writers_.push_back(&step);
        }
        // ptxas records the time of each source, and fatbinary may record a name.
        is_possible_ &= step.tool != Tool::DeviceCompiler || !step.has_line_table();
        is_always_bound_ |= !step.value("--ident").empty();
        key_.add("program", step.tool == Tool::Dependencies || step.tool == Tool::Nothing
                                ? ""
                                : build.identity_of(build.program(step)));
        for (const std::string& word : step.stable_words()) {
            key_.add("word", portable(word));
        }
        for (const std::string& file : Build::named_files(step)) {
            key_.add("file", digest_of(read_file(file)));
        }
    }
    key_.add("rule", formatted("{} {} {} {}", static_cast<int>(invocation.dependencies), invocation.phony_targets,
                               portable(invocation.dependency_target),
                               portable(invocation.output + " " + invocation.output_folder)));
    for (const std::string& file : invocation.files) {
        key_.add("source", digest_of(try_read_file(file).value_or("")));
    }
    for (const Words* folders : build.compiler ? std::vector{&build.compiler->quote_folders, &build.compiler->folders}
                                               : std::vector<const Words*>{}) {
        for (const std::string& folder : *folders) {
            key_.add("folder", portable(folder));
        }
        key_.add("folder", "");
    }
    // The plan and the folders have already shown what the others led to. A language changes only messages.
    for (const std::string& variable : compiler_variables(build.plan.environment, false)) {
        if (!starts_with_any(variable, {"PATH=", "LD_", "LANG", "LC_", "CUKILN_"})) {
            key_.add("variable", portable(variable));
        }
    }
}

Digest SharedCommand::key_for(bool is_bound) const {
    return Key(key_).add("places", team_.places.folders(is_bound ? Places::of_project : 0)).digest();
}

std::optional<StageEntry> SharedCommand::fetch(cache::Observations& observations) const {
    for (const bool is_bound : {false, true}) {
        std::optional<StageEntry> entry = is_possible_ && team_.remote && (is_bound || !is_always_bound_)
                                              ? entry_of(team_.remote->get(key_for(is_bound)))
                                              : std::nullopt;
        if (!entry || entry->files.size() != writers_.size() + 3) {
            continue;
        }
        const std::span<const std::string> rest = std::span(entry->files).subspan(writers_.size());
        cache::Observations seen = observations;
        if (cache::pack(team_.places.folders(static_cast<Places::Set>(leading_number(rest[1])))) != rest[2] ||
            !seen.adopt(rest[0], [&](std::string_view path) { return team_.places.local(path); })) {
            continue;
        }
        observations = std::move(seen);
        cache::Fields outputs;
        for (std::size_t at = 0; at < writers_.size(); ++at) {
            const bool is_rule = writers_[at]->tool == Tool::Dependencies;
            append(outputs,
                   {writers_[at]->output(), is_rule ? team_.places.local(entry->files[at], Places::Spelling::Make)
                                                    : std::move(entry->files[at])});
        }
        return StageEntry{std::move(outputs),
                          {team_.places.local(entry->output.out), team_.places.local(entry->output.err)},
                          entry->seconds};
    }
    return std::nullopt;
}

void SharedCommand::store(const StageEntry& entry, const cache::Observations& observations, Places::Set named) const {
    if (!is_possible_ || !team_.remote || !observations.spoiled().empty() ||
        entry.files.size() != 2 * writers_.size()) {
        return;
    }
    const Places& places = team_.places;
    named = is_always_bound_ ? Places::all : named;
    StageEntry shared{{}, {places.portable(entry.output.out), places.portable(entry.output.err)}, entry.seconds};
    for (const Step* writer : writers_) {
        for (std::size_t at = 0; at < entry.files.size(); at += 2) {
            if (entry.files[at] == writer->output()) {
                shared.files.push_back(writer->tool == Tool::Dependencies
                                           ? places.portable(entry.files[at + 1], Places::Spelling::Make)
                                           : entry.files[at + 1]);
            }
        }
    }
    append(shared.files, {observations.for_other_machines([&](std::string_view path) { return places.portable(path); }),
                          std::to_string(named), cache::pack(places.folders(named))});
    team_.remote->put(key_for((named & Places::of_project) != 0), fields_of(std::move(shared)));
}

}  // namespace cukiln::plan
