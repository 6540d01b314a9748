#include "plan/team/team.hpp"

namespace cukiln::plan {

Team::Team(const Plan& plan, const Invocation& invocation, const cache::Store& store, const fs::path& work)
    : places(plan, invocation), faults(store), workers(trim(value_of(plan.environment, "CUKILN_WORKERS"))) {
    if (!trim(value_of(plan.environment, "CUKILN_REMOTE_CACHE")).empty()) {
        remote.emplace(plan.environment, work, faults);
    }
}

bool Team::is_wanted(const Environment& environment) {
    return !trim(value_of(environment, "CUKILN_REMOTE_CACHE") + value_of(environment, "CUKILN_WORKERS")).empty();
}

std::string content_identity(const std::string& path, const std::optional<cache::Store>& store) {
    const std::int64_t start_ns = file_clock_ns();
    const std::optional<Stamp> stamp = stamp_of(path);
    if (!stamp) {
        return "";
    }
    const Digest key = Key("contents").add("path", path).add("stamp", stamp->text()).digest();
    if (const std::optional<cache::Fields> known = store ? store->get(key) : std::nullopt;
        known && known->size() == 1) {
        return known->front();
    }
    std::string identity = digest_of(MappedFile(path).bytes()).hex();
    // A file that was written in the last moments may be written again under the same stamp.
    constexpr std::int64_t settled_ns = 2'000'000'000;
    if (store && stamp->changed_ns + settled_ns < start_ns && stamp_of(path) == stamp) {
        store->put(key, Words{identity});
    }
    return identity;
}

}  // namespace cukiln::plan
