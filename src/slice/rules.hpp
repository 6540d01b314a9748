#pragma once

#include "slice/effects.hpp"

namespace cukiln::slice {

/// Makes a node live once its name is used in a certain way.
struct Trigger {
    Realms realms = 0;
    Index node = none;
    Index next = none;
    unsigned uses = 0;
    bool needs_both = false;  ///< A realm and a use; otherwise either will do.

    [[nodiscard]] bool fires(Realms seen_in, unsigned seen_as) const {
        const bool by_realm = (realms & seen_in) != 0;
        const bool by_use = (uses & seen_as) != 0;
        return needs_both ? by_realm && by_use : by_realm || by_use;
    }
};

/// When each node has to be kept.
struct Rules {
    std::vector<Index> roots;           ///< They are part of the program whether or not they are named.
    std::vector<Index> unnamed;         ///< The language uses them without a name, so only their gates hold them back.
    std::vector<bool> with_parent;      ///< For each member and body: live whenever its parent is.
    std::vector<bool> only_in_program;  ///< For each body: it cannot add to the diagnostics of the code that uses it.
    std::vector<bool> hidden;           ///< For each body: the host compiler needs it, but cudafe++ would only copy it.
    std::vector<Index> first_trigger;   ///< For each name.
    std::vector<Trigger> triggers;
};

Rules make_rules(const Tree& tree, const Effects& effects, const Options& options);

}  // namespace cukiln::slice
