#pragma once

#include <array>
#include <unordered_map>

#include "slice/grammar.hpp"

namespace cukiln::slice {

/// A realm is a top-level namespace with all that it contains; one bit stands for each.
/// Realms keep `std::tuple` from reaching `cuda::std::tuple` without the cost of real name look-up.
using Realms = std::uint64_t;
inline constexpr Realms global_realm = 1;
inline constexpr Realms all_realms = ~Realms{0};

/// Where a declaration lives, and where names in it are looked up.
struct Sight {
    Realms own = global_realm;
    Realms unqualified = all_realms;
    Realms global = all_realms;  ///< For names that start with `::`.
};

class RealmTable {
public:
    explicit RealmTable(std::size_t name_count) : is_namespace_(name_count) {}

    /// The realm of a top-level namespace. Past the 63rd they join the global one, which only keeps more.
    Realms open_top_level(NameId name);
    void open_nested(NameId name, Realms realm);
    void add_alias(NameId name, Realms target);
    void add_directive(Realms from, Realms target);

    [[nodiscard]] bool is_namespace(NameId name) const { return is_namespace_[name]; }
    /// The top-level namespace that is this realm and no other; empty if there is none.
    [[nodiscard]] std::string_view name_of(Realms realm, const Names& names) const;
    /// As of the directives added so far.
    [[nodiscard]] Sight sight_from(Realms realm) const {
        return {realm, with_directives(realm | global_realm), with_directives(global_realm)};
    }
    /// The realms that `name::` leads to, where `name` was looked up in `searched`. None if it is no namespace.
    [[nodiscard]] Realms enter(NameId name, Realms searched) const;
    /// The realms in which the last name of `id` is looked up.
    [[nodiscard]] Realms searched_for(const Grammar& grammar, const QualifiedId& id, const Sight& sight) const;

private:
    struct Namespace {
        Realms top_level = 0;
        Realms nested_in = 0;
        Realms alias_for = 0;
    };

    [[nodiscard]] Realms with_directives(Realms realms) const;

    std::vector<bool> is_namespace_;
    std::unordered_map<NameId, Namespace> namespaces_;
    std::array<Realms, 64> directives_{};
    Realms next_ = global_realm << 1U;
};

}  // namespace cukiln::slice
