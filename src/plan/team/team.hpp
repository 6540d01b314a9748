#pragma once

#include "cache/remote.hpp"
#include "plan/team/places.hpp"

namespace cukiln::plan {

/// What a build has if it shares a cache, or uses workers. Any thread may use it.
struct Team {
    Team(const Plan& plan, const Invocation& invocation, const cache::Store& store, const fs::path& work);
    static bool is_wanted(const Environment& environment);

    Places places;
    cache::Faults faults;
    std::optional<cache::Remote> remote;
    std::string workers;  ///< As distcc lists hosts.
};

/// A digest of a tool's contents, which is the same on every machine. The store remembers it by the file's stamp.
std::string content_identity(const std::string& path, const std::optional<cache::Store>& store);

}  // namespace cukiln::plan
