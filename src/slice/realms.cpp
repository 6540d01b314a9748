#include "slice/realms.hpp"

#include <algorithm>

namespace cukiln::slice {

Realms RealmTable::open(NameId name, Realms parent, bool is_transparent) {
    constexpr std::size_t kept_for_top_level = 32;
    if (!is_transparent && is_namespace(name)) {
        // It may reopen one that began inside an inline namespace.
        const std::vector<Namespace>& namesakes = namespaces_.at(name);
        const auto earlier = std::ranges::find(namesakes, parent, &Namespace::parent);
        if (earlier != namesakes.end()) {
            return Realms::only(earlier->own.first());
        }
    }
    Realms own = parent;
    if (!is_transparent && realms_.size() + (parent == global_realm ? 0 : kept_for_top_level) < Realms::capacity) {
        own = Realms::only(realms_.size());
        const Realms around = realms_[parent.first()].around;
        for (Realms rest = around; !rest.empty(); rest = rest & ~Realms::only(rest.first())) {
            realms_[rest.first()].inside |= own;
        }
        realms_.push_back({around | own, own, no_realm});
    }
    if (name != none) {
        add_name(name, {parent, own});
    }
    return own;
}

void RealmTable::add_alias(NameId name, Realms target) { add_name(name, {all_realms, target}); }

void RealmTable::add_name(NameId name, const Namespace& space) {
    is_namespace_[name] = true;
    std::vector<Namespace>& namesakes = namespaces_[name];
    if (const auto same = std::ranges::find(namesakes, space.parent, &Namespace::parent); same != namesakes.end()) {
        same->own |= space.own;
    } else {
        namesakes.push_back(space);
    }
}

void RealmTable::add_directive(Realms from, Realms target) {
    realms_[from.first()].directives |= target;
    with_any_directive_ |= from;
}

Sight RealmTable::sight_from(Realms realm) const {
    return {realm, with_directives(realms_[realm.first()].around), with_directives(global_realm)};
}

Sight RealmTable::sight_from_inside(Realms realm) const {
    const Realm& entry = realms_[realm.first()];
    return {entry.inside, with_directives(entry.around | entry.inside), with_directives(global_realm)};
}

Realms RealmTable::with_directives(Realms realms) const {
    for (Realms left = with_any_directive_; realms.meets(left);) {
        const std::size_t number = (realms & left).first();
        left = left & ~Realms::only(number);
        realms |= realms_[number].directives;
    }
    return realms;
}

Realms RealmTable::enter(NameId name, Realms searched) const {
    if (!is_namespace(name)) {
        return no_realm;
    }
    Realms entered;
    for (const Namespace& space : namespaces_.at(name)) {
        entered |= space.parent.meets(searched) ? space.own : no_realm;
    }
    return with_directives(entered);
}

Realms RealmTable::searched_for(const Grammar& grammar, const QualifiedId& id, const Sight& sight) const {
    const bool from_global = grammar.kind(id.first) == Kind::Scope;
    Realms searched = from_global ? sight.global : sight.unqualified;
    for (Index at = id.first + (from_global ? 1U : 0U); at < id.name; at += 2) {
        if (grammar.kind(at) != Kind::Name || grammar.kind(at + 1) != Kind::Scope) {
            return no_realm;
        }
        searched = enter(grammar.source.name(at), searched);
    }
    return searched;
}

}  // namespace cukiln::slice
