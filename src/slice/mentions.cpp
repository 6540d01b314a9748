#include "slice/mentions.hpp"

#include "slice/libstdcxx.hpp"
#include "support/text.hpp"

namespace cukiln::slice {
namespace {

bool is_call_with_one_argument(const Source& source, Index paren) {
    Index at = paren + 1;
    while (source.kind(paren) == Kind::OpenParen && source.kind(at) != Kind::Close && source.kind(at) != Kind::Comma &&
           source.kind(at) != Kind::Ellipsis) {
        at = source.after(at);
    }
    return source.kind(paren) == Kind::OpenParen && source.kind(at) == Kind::Close;
}

bool is_only_namespace(const Tree& tree, NameId name) {
    const NameFacts& facts = tree.facts[name];
    return tree.realms.is_namespace(name) && !facts.is_class && !facts.is_alias && !facts.is_member_type;
}

}  // namespace

void add_mentions(const Names& names, std::string_view spellings, std::vector<Mention>& mentions) {
    for (const std::string_view spelling : split(spellings, " ")) {
        if (const NameId name = names.find(spelling); name != none) {
            mentions.push_back({all_realms, name, any_use | as_member | as_call});
        }
    }
}

struct MentionFinder::Walk {
    std::vector<Mention>& mentions;
    Sight sight;
    Index declared;    ///< The position of the node's own name.
    NameId own_class;  ///< Naming it without arguments deduces nothing.
    bool own_name;
    bool is_member;
    bool sees_members;  ///< Whether a plain name may be a member.
    bool is_alias;
    bool is_friend;
    bool is_known;              ///< Whether the node is in a known library.
    Index hiding_class;         ///< The class whose member functions hide others of their name.
    Realms entered = no_realm;  ///< Where the qualifier just read leads.

    void add(const std::vector<Mention>& more) { mentions.append_range(more); }
};

MentionFinder::MentionFinder(const Tree& tree) : tree_(tree), move_(tree.source.names.find(libstdcxx::move)) {
    const Names& names = tree.source.names;
    add_mentions(names, "begin end", range_for_);
    for (Mention& mention : range_for_) {
        mention.realms = no_realm;
    }
    add_mentions(names, "get tuple_size tuple_element", binding_);
    add_mentions(
        names,
        "coroutine_traits coroutine_handle promise_type get_return_object get_return_object_on_allocation_failure "
        "initial_suspend final_suspend return_void return_value yield_value unhandled_exception await_transform "
        "await_ready await_suspend await_resume from_address from_promise address promise nothrow",
        coroutine_);
    add_mentions(names, "strong_ordering weak_ordering partial_ordering", comparison_);
    add_mentions(names, "type_info", type_info_);
}

void MentionFinder::find(Index id, bool own_name, std::vector<Mention>& mentions) const {
    const Node& node = tree_.nodes[id];
    const Source& source = tree_.source;
    if (node.part == Part::Block) {
        for (Index at = node.first; source.kind(at) != Kind::OpenBrace; at = source.after(at)) {
            if (source.kind(at) == Kind::Name) {
                mentions.push_back({no_realm, source.name(at), as_opening});
            }
        }
        return;
    }
    const Declaration& d = tree_.declaration_of(node);
    const Declaration& owner = tree_.declaration_of(tree_.nodes[node.owner]);
    const Index qualifier = tree_.class_qualifier(owner.form == Form::Type ? owner.type : owner.name);
    const Index own_class = qualifier != none ? qualifier : owner.has_class_key ? owner.type.name : none;
    const bool declares = d.form != Form::UsingDeclaration && d.form != Form::UsingDirective && !d.is_instantiation;
    const bool names_class =
        own_class != none && source.kind(own_class) == Kind::Name && owner.form != Form::UsingDeclaration;
    Walk walk{mentions,
              tree_.sights[node.sight],
              !declares              ? none
              : d.form == Form::Type ? d.type.name
                                     : d.name.name,
              names_class && node.part != Part::Body ? source.name(own_class) : none,
              own_name,
              (node.part == Part::Member && !d.is_friend) || (qualifier != none && d.form == Form::Function),
              qualifier != none || owner.type_body != none || owner.form == Form::Unclassified ||
                  (owner.name.valid() && owner.name.qualified()),
              d.form == Form::Alias && d.is_template(),
              d.is_friend,
              is_known_library(node.origin),
              node.part != Part::Body                        ? none
              : qualifier == none                            ? node.owner
              : names_class && is_known_library(node.origin) ? tree_.facts[source.name(qualifier)].only_definition
                                                             : none};
    tree_.for_own_tokens(id, [&](Range range) {
        for (Index at = range.first; at < range.end; ++at) {
            const Kind kind = source.kind(at);
            if (kind == Kind::Name) {
                visit_name(walk, at);
            } else if (kind >= Kind::Spaceship || kind == Kind::Implied) {
                visit_keyword(walk, at);
            }
        }
    });
}

void MentionFinder::visit_name(Walk& walk, Index at) const {
    const Source& source = tree_.source;
    const NameId name = source.name(at);
    const Kind next = source.kind(at + 1);
    Index before = at - 1;
    before -= at > 1 && source.kind(before) == Kind::Template ? 1U : 0U;
    const Kind previous = at == 0 ? Kind::End : source.kind(before);

    const bool is_own_member =
        next == Kind::OpenParen && walk.hiding_class != none && tree_.has_member_function(walk.hiding_class, name);
    Mention mention{walk.sight.unqualified, name, any_use};
    if (previous == Kind::Scope) {
        // After a name, `::` may still start a new one, as in `T ::f()` or `x > ::y`.
        const Kind left = before == 0 ? Kind::End : source.kind(before - 1);
        const bool after_name = left == Kind::Name;
        const bool surely_qualifies =
            after_name &&
            source.tokens[before].offset == source.tokens[before - 1].offset + source.spelling(before - 1).size();
        mention.realms = (after_name ? walk.entered : no_realm) | (surely_qualifies ? no_realm : walk.sight.global);
        const bool after_namespace = after_name && walk.is_known && is_only_namespace(tree_, source.name(before - 1));
        mention.uses |=
            (after_name && !after_namespace) || left == Kind::Greater || left == Kind::Close ? as_member : 0U;
    } else if ((previous == Kind::Dot && next != Kind::Scope) || is_own_member) {
        mention = {no_realm, name, any_use | as_member};
    } else if (previous == Kind::Arrow) {
        // Or a trailing return type, which never follows a name or `this`, and is never called.
        const Kind left = before == 0 ? Kind::End : source.kind(before - 1);
        const bool is_call =
            next == Kind::OpenParen && source.kind(at + 2) != Kind::Star && source.kind(at + 2) != Kind::Amp;
        mention.realms =
            next != Kind::Scope && (left == Kind::Name || left == Kind::This || is_call) ? no_realm : mention.realms;
        mention.uses |= as_member;
    } else {
        mention.uses |= walk.sees_members ? as_member : 0U;
        mention.uses |= previous == Kind::Literal ? as_suffix : 0U;
        mention.uses |=
            (next == Kind::OpenParen && source.kind(at + 2) != Kind::Close) || next == Kind::Less ? as_call : 0U;
    }
    if (next == Kind::Scope) {
        walk.entered = tree_.realms.enter(name, mention.realms);
    }
    mention.uses |= (next != Kind::Less && name != walk.own_class) || walk.is_alias ? without_arguments : 0U;

    mention.uses |= name == move_ && !is_call_with_one_argument(source, at + 1) ? with_many_arguments : 0U;

    if (at == walk.declared) {
        if (!walk.own_name) {
            return;
        }
        mention.uses = any_use | (walk.is_member || previous == Kind::Scope ? as_member : 0U);
        mention.realms = walk.is_member
                             ? no_realm
                             : walk.sight.own | (walk.is_friend || previous == Kind::Scope ? mention.realms : no_realm);
    }
    walk.mentions.push_back(mention);

    if (const std::string_view spelling = source.spelling(at);
        next == Kind::OpenParen && spelling.starts_with(builtin_prefix)) {
        walk.mentions.push_back({global_realm, source.names.find(spelling.substr(builtin_prefix.size())), any_use});
    }
}

void MentionFinder::visit_keyword(Walk& walk, Index at) const {
    const Source& source = tree_.source;
    switch (source.kind(at)) {
        case Kind::Implied: walk.mentions.push_back({all_realms, source.name(at), ~0U}); break;
        case Kind::BuiltinType:
            if (is_wide_character(source.spelling(at))) {
                walk.mentions.push_back({all_realms, source.name(at), any_use});
            }
            break;
        case Kind::Using: walk.hiding_class = none; break;
        case Kind::Spaceship: walk.add(comparison_); break;
        case Kind::Typeid: walk.add(type_info_); break;
        case Kind::Coroutine: walk.add(coroutine_); break;
        case Kind::ClassKey: {
            // A local class may derive from one whose members it names plainly. `<class T,` is only a parameter.
            const Kind previous = at == 0 ? Kind::End : source.kind(at - 1);
            walk.sees_members |= previous != Kind::Less && previous != Kind::Comma;
            break;
        }
        case Kind::For:
            if (source.kind(at + 1) == Kind::OpenParen) {
                for (Index inner = at + 2; source.kind(inner) != Kind::Close; inner = source.after(inner)) {
                    if (source.kind(inner) == Kind::Colon) {
                        walk.add(range_for_);
                    }
                }
            }
            break;
        case Kind::Auto: {
            Index next = at + 1;
            while (source.kind(next) == Kind::Const || source.kind(next) == Kind::Volatile ||
                   source.kind(next) == Kind::Static || source.kind(next) == Kind::Amp ||
                   source.kind(next) == Kind::AmpAmp) {
                ++next;
            }
            if (source.kind(next) == Kind::OpenBracket) {
                walk.add(binding_);
            }
            break;
        }
        default: break;
    }
}

}  // namespace cukiln::slice
