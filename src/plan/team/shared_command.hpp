#pragma once

#include "cache/observations.hpp"
#include "plan/unit_context.hpp"

namespace cukiln::plan {

/// A whole command's result in the shared cache, which spares another checkout even the preprocessor.
class SharedCommand {
public:
    /// The build has a shared cache.
    SharedCommand(const Build& build, Team& team);

    /// The entry's files are each output's name and then its bytes. The names come from this build's plan, never from
    /// the cache. `observations` gets all that the result depends on, as it is here.
    [[nodiscard]] std::optional<StageEntry> fetch(cache::Observations& observations) const;
    /// `observations` are of the sources and headers alone. `named` are the places that the code names.
    void store(const StageEntry& entry, const cache::Observations& observations, Places::Set named) const;

private:
    [[nodiscard]] Digest key_for(bool is_bound) const;

    Team& team_;
    std::vector<const Step*> writers_;  ///< The steps whose outputs are the user's.
    bool is_possible_ = true;
    bool is_always_bound_ = false;
    Key key_{"shared command"};
};

}  // namespace cukiln::plan
