#pragma once

#include "slice/tree.hpp"

namespace cukiln::slice {

// The ways in which a name is used, beyond ordinary look-up.
inline constexpr unsigned any_use = 1U << 0U;
inline constexpr unsigned as_member = 1U << 1U;
inline constexpr unsigned as_call = 1U << 2U;              ///< Argument-dependent look-up may find it in any realm.
inline constexpr unsigned without_arguments = 1U << 3U;    ///< If it is a class template, deduction guides may be used.
inline constexpr unsigned as_suffix = 1U << 4U;            ///< It may name a literal operator.
inline constexpr unsigned with_many_arguments = 1U << 5U;  ///< It is `move`, and not plainly called with one argument.
inline constexpr unsigned as_opening = 1U << 6U;           ///< It heads a namespace block, which may be empty.

struct Mention {
    Realms realms = no_realm;  ///< Where ordinary look-up may find it.
    NameId name = none;
    unsigned uses = any_use;
};

/// A mention that finds every declaration with one of these space-separated spellings.
void add_mentions(const Names& names, std::string_view spellings, std::vector<Mention>& mentions);

/// Finds the names that a node's own tokens use, spelled out or implied by the language.
class MentionFinder {
public:
    explicit MentionFinder(const Tree& tree);

    /// Appends to `mentions`. The name that the node itself declares comes with `own_name` only.
    void find(Index node, bool own_name, std::vector<Mention>& mentions) const;

private:
    struct Walk;
    void visit_name(Walk& walk, Index at) const;
    void visit_keyword(Walk& walk, Index at) const;

    const Tree& tree_;
    NameId move_;
    std::vector<Mention> range_for_, binding_, coroutine_, comparison_, type_info_;
};

}  // namespace cukiln::slice
