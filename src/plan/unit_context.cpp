#include "plan/unit_context.hpp"

#include <charconv>

#include "plan/command/escape.hpp"
#include "plan/team/workers.hpp"
#include "support/format.hpp"

namespace cukiln::plan {

UnitContext::UnitContext(const Build& shared, const Unit& steps) : build(shared), unit(steps) {}

std::string UnitContext::included_name(std::string_view ending) const {
    return escape_path(fs::path(unit.source).stem().string()).append(ending);
}

std::string UnitContext::file(std::string_view subfolder, std::string_view ending) const {
    const std::string folder = formatted("{}/{}-{}", work_folder, subfolder, unit.steps.front());
    create_private_folders(build.path(folder));
    return formatted("{}/{}", folder, included_name(ending));
}

std::optional<ProcessResult> UnitContext::run(const Step& step, exec::JobLog& log) {
    std::optional<ProcessResult> elsewhere = run_on_worker(build, step, log, &canceller_);
    ProcessResult result = elsewhere ? std::move(*elsewhere) : build.run(step, log, &canceller_);
    if (result.exit_code != 0) {
        constexpr std::size_t shown = 2000;
        give_up(formatted("{} failed:\n{}", step.program_name(),
                          trim(std::string_view(result.output.err).substr(0, shown))));
        return std::nullopt;
    }
    return result;
}

void UnitContext::give_up(const std::string& reason) {
    if (!gave_up_.exchange(true)) {
        reason_ = reason;
        canceller_.cancel();
    }
}

std::optional<StageEntry> UnitContext::peek(const Digest& key, Reach reach) const {
    std::optional<cache::Fields> fields = build.store ? build.store->get(key) : std::nullopt;
    if (!fields && build.store && reach == Reach::Team && build.team != nullptr && build.team->remote) {
        fields = build.team->remote->get(key);
        if (fields) {
            build.store->put(key, *fields);
        }
    }
    return entry_of(std::move(fields));
}

void UnitContext::count(std::string_view stage, const std::optional<StageEntry>& entry, std::string_view miss_reason,
                        exec::JobLog& log) {
    if (build.store) {
        build.tally.look_up(unit.source, stage, entry ? "" : miss_reason, entry ? entry->seconds : 0);
    }
    if (entry) {
        seconds_saved_ += entry->seconds;
        log.notes.emplace_back("cached");
    }
}

std::optional<StageEntry> UnitContext::fetch(std::string_view stage, const Digest& key, std::string_view miss_reason,
                                             exec::JobLog& log, Reach reach) {
    std::optional<StageEntry> entry = peek(key, reach);
    count(stage, entry, miss_reason, log);
    return entry;
}

void UnitContext::store(const Digest& key, StageEntry entry, Reach reach) const {
    const cache::Fields fields = fields_of(std::move(entry));
    if (build.store) {
        build.store->put(key, fields);
    }
    if (reach == Reach::Team && build.team != nullptr && build.team->remote) {
        build.team->remote->put(key, fields);
    }
}

StageEntry UnitContext::collect(const Words& outputs, const ProcessResult& run) const {
    StageEntry entry{{}, run.output, run.cpu_seconds};
    for (const std::string& output : outputs) {
        entry.files.push_back(read_file(build.path(output)));
    }
    return entry;
}

void UnitContext::restore(const Words& outputs, const StageEntry& entry) const {
    for (std::size_t at = 0; at < outputs.size(); ++at) {
        write_file(build.path(outputs[at]), entry.files.at(at));
    }
}

// The fields are the files, then standard output, standard error and the seconds.
cache::Fields fields_of(StageEntry entry) {
    entry.files.insert(entry.files.end(), {entry.output.out, entry.output.err, formatted("{:.3f}", entry.seconds)});
    return std::move(entry.files);
}

std::optional<StageEntry> entry_of(std::optional<cache::Fields> fields) {
    constexpr std::size_t trailer = 3;
    if (!fields || fields->size() < trailer) {
        return std::nullopt;
    }
    const std::span<std::string> last = std::span(*fields).last(trailer);
    StageEntry entry{{}, {last[0], last[1]}};
    std::from_chars(last[2].data(), last[2].data() + last[2].size(), entry.seconds);
    fields->resize(fields->size() - trailer);
    entry.files = std::move(*fields);
    return entry;
}

}  // namespace cukiln::plan
