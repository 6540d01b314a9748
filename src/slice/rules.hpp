#pragma once

#include "slice/effects.hpp"

namespace cukiln::slice {

/// Makes a node live once its name is used in a certain way.
struct Trigger {
    Realms realms = no_realm;
    Index node = none;
    Index next = none;
    unsigned uses = 0;
    bool needs_both = false;  ///< A realm and a use; otherwise either will do.

    [[nodiscard]] bool fires(Realms seen_in, unsigned seen_as) const {
        const bool by_realm = realms.meets(seen_in);
        const bool by_use = (uses & seen_as) != 0;
        return needs_both ? by_realm && by_use : by_realm || by_use;
    }
};

/// When each node has to be kept.
struct Rules {
    std::vector<Index> roots;           ///< They are part of the program whether or not they are named.
    std::vector<Index> idle_roots;      ///< Roots too: a library's constant objects, such as `ranges::swap`.
    std::vector<bool> needs_caller;     ///< For each node: a body or `operator()` that no idle root needs.
    std::vector<Index> unnamed;         ///< The language uses them without a name, so only their gates hold them back.
    std::vector<bool> with_parent;      ///< For each member and body: live whenever its parent is.
    std::vector<bool> has_gates;        ///< For each member: it also waits for the classes of its parameters.
    std::vector<bool> only_in_program;  ///< For each body: it cannot add to the diagnostics of the code that uses it.
    std::vector<bool> hidden;           ///< For each body: the host compiler needs it, but cudafe++ would only copy it.
    std::vector<Index> gets_plus;       ///< Tokens, in order, that are written after a unary plus.
    std::vector<Index> first_trigger;   ///< For each name.
    std::vector<Trigger> triggers;
};

/// One of the toolkit's constant objects. The GPU's data holds it, although few programs use it.
bool is_library_object(const Node& node, const Declaration& d);

Rules make_rules(const Tree& tree, const Effects& effects, const Options& options);

}  // namespace cukiln::slice
