#pragma once

#include <unordered_map>

#include "slice/grammar.hpp"
#include "slice/realm_set.hpp"

namespace cukiln::slice {

/// Where a declaration lives, and where names in it are looked up.
struct Sight {
    Realms own = global_realm;
    Realms unqualified = all_realms;
    Realms global = all_realms;  ///< For names that start with `::`.

    bool operator==(const Sight&) const = default;
};

/// A realm is a namespace, with the inline and unnamed ones in it. Realms keep `std::tuple` from reaching
/// `cuda::std::tuple`, at far less cost than real name look-up.
class RealmTable {
public:
    explicit RealmTable(std::size_t name_count) : is_namespace_(name_count), realms_(1) {}

    /// The realm of a new namespace. Once realms run out it joins its parent's, which only keeps more.
    Realms open(NameId name, Realms parent, bool is_transparent);
    void add_alias(NameId name, Realms target);
    void add_directive(Realms from, Realms target);

    [[nodiscard]] bool is_namespace(NameId name) const { return name != none && is_namespace_[name]; }
    /// As of the directives added so far.
    [[nodiscard]] Sight sight_from(Realms realm) const;
    /// The same for a member's definition, whose class may be in any realm inside this one.
    [[nodiscard]] Sight sight_from_inside(Realms realm) const;
    /// The realms that `name::` leads to, where `name` was looked up in `searched`. None if it is no namespace.
    [[nodiscard]] Realms enter(NameId name, Realms searched) const;
    /// The realms in which the last name of `id` is looked up.
    [[nodiscard]] Realms searched_for(const Grammar& grammar, const QualifiedId& id, const Sight& sight) const;

private:
    struct Realm {
        Realms around = global_realm;  ///< Itself included.
        Realms inside = global_realm;  ///< Likewise.
        Realms directives;
    };
    struct Namespace {
        Realms parent;
        Realms own;
    };

    void add_name(NameId name, const Namespace& space);
    [[nodiscard]] Realms with_directives(Realms realms) const;

    std::vector<bool> is_namespace_;
    std::unordered_map<NameId, std::vector<Namespace>> namespaces_;
    std::vector<Realm> realms_;
    Realms with_any_directive_;
};

}  // namespace cukiln::slice
