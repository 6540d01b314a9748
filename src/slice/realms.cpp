#include "slice/realms.hpp"

#include <algorithm>
#include <bit>

namespace cukiln::slice {

Realms RealmTable::open_top_level(NameId name) {
    is_namespace_[name] = true;
    Realms& realm = namespaces_[name].top_level;
    if (realm == 0) {
        realm = next_ == 0 ? global_realm : next_;
        next_ <<= 1U;
    }
    return realm;
}

void RealmTable::open_nested(NameId name, Realms realm) {
    is_namespace_[name] = true;
    namespaces_[name].nested_in |= realm;
}

void RealmTable::add_alias(NameId name, Realms target) {
    is_namespace_[name] = true;
    namespaces_[name].alias_for |= target;
}

void RealmTable::add_directive(Realms from, Realms target) {
    directives_[static_cast<unsigned>(std::countr_zero(from))] |= target;
}

std::string_view RealmTable::name_of(Realms realm, const Names& names) const {
    const auto found = std::ranges::find(namespaces_, realm, [](const auto& entry) { return entry.second.top_level; });
    return realm == global_realm || found == namespaces_.end() ? "" : names[found->first].spelling;
}

Realms RealmTable::with_directives(Realms realms) const {
    for (Realms done = 0; realms != all_realms && (realms & ~done) != 0;) {
        const auto bit = static_cast<unsigned>(std::countr_zero(realms & ~done));
        done |= Realms{1} << bit;
        realms |= directives_[bit];
    }
    return realms;
}

Realms RealmTable::enter(NameId name, Realms searched) const {
    if (!is_namespace(name)) {
        return 0;
    }
    const Namespace& space = namespaces_.at(name);
    const Realms top_level = (searched & global_realm) != 0 ? space.top_level : 0;
    return with_directives(top_level | (space.nested_in & searched) | space.alias_for);
}

Realms RealmTable::searched_for(const Grammar& grammar, const QualifiedId& id, const Sight& sight) const {
    const bool from_global = grammar.kind(id.first) == Kind::Scope;
    Realms searched = from_global ? sight.global : sight.unqualified;
    for (Index at = id.first + (from_global ? 1U : 0U); at < id.name; at += 2) {
        if (grammar.kind(at) != Kind::Name || grammar.kind(at + 1) != Kind::Scope) {
            return 0;
        }
        searched = enter(grammar.source.name(at), searched);
    }
    return searched;
}

}  // namespace cukiln::slice
