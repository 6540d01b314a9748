#include "slice/tree.hpp"

#include <map>
#include <unordered_set>

namespace cukiln::slice {
namespace {

struct Context {
    Index parent = none;
    Realms realm = global_realm;
    Index space = 0;         ///< Numbers the namespace; 0 is the global one.
    Index lookup_space = 0;  ///< The same, but inline and unnamed namespaces do not count.
    NameId lookup_name = none;
    int depth = 0;
    bool unnamed = false;
};

struct Space {
    Index number;
    bool is_transparent;
    Realms realm = no_realm;
};

class Parser {
public:
    explicit Parser(Tree& tree) : tree_(tree), source_(tree.source), g_(tree.grammar()) {
        tree_.sights.emplace_back();  // Sight 0 sees everything.
        for (const std::string_view builtin : {"__type_pack_element", "__make_integer_seq"}) {
            if (const NameId name = source_.names.find(builtin); name != none) {
                tree_.facts[name].is_template = true;
            }
        }
    }

    bool run() {
        note_template_template_parameters();
        read_scope({0, source_.token_count}, {});
        return !too_deep_;
    }

private:
    [[nodiscard]] Kind kind(Index at) const { return g_.kind(at); }
    NameFacts& facts(Index at) { return tree_.facts[source_.name(at)]; }
    Node& node(Index id) { return tree_.nodes[id]; }

    Index open_node(Part part, Range range, Index parent) {
        const auto id = static_cast<Index>(tree_.nodes.size());
        Node added = parent != none && part >= Part::Member ? node(parent) : Node{.owner = id};
        if (part < Part::Member) {
            while (region_ + 1 < source_.regions.size() && source_.regions[region_ + 1].first_token <= range.first) {
                ++region_;
            }
            added.origin = source_.regions[region_].origin;
        }
        added.first = range.first;
        added.end = range.end;
        added.parent = parent;
        added.subtree_end = id + 1;
        added.part = part;
        added.has_effect = false;
        tree_.nodes.push_back(added);
        return id;
    }

    void close_node(Index id) { node(id).subtree_end = static_cast<Index>(tree_.nodes.size()); }

    void attach(Index id, const Declaration& declaration) {
        node(id).declaration = static_cast<Index>(tree_.declarations.size());
        node(id).in_template |= declaration.is_template();
        tree_.declarations.push_back(declaration);
    }

    /// Pragmas that set state stand between declarations; the emitter looks after them.
    [[nodiscard]] bool is_filler(Index at) const {
        return kind(at) == Kind::Semicolon ||
               (kind(at) == Kind::Pragma && source_.pragmas[source_.name(at)].role < Pragma::Role::Attached);
    }

    // NOLINTBEGIN(misc-no-recursion): bounded by max_scope_depth.
    void read_scope(Range range, const Context& context) {
        too_deep_ |= context.depth > max_scope_depth;
        for (Index at = range.first; at < range.end && !too_deep_;) {
            if (is_filler(at)) {
                ++at;
            } else if (const Index brace = block_brace(at); brace != none) {
                read_block(at, brace, context);
                at = source_.after(brace);
            } else {
                at = read_namespace_member(at, context);
            }
        }
    }

    /// The `{` of the namespace or linkage block that starts here, if one does.
    [[nodiscard]] Index block_brace(Index at) const {
        at += kind(at) == Kind::Extension ? 1U : 0U;
        if (kind(at) == Kind::Extern) {
            return kind(at + 1) == Kind::Literal && kind(at + 2) == Kind::OpenBrace ? at + 2 : none;
        }
        at += kind(at) == Kind::Inline ? 1U : 0U;
        if (kind(at) != Kind::Namespace) {
            return none;
        }
        for (at = g_.skip_noise(at + 1);
             kind(at) == Kind::Name || kind(at) == Kind::Scope || kind(at) == Kind::Inline;) {
            at = g_.skip_noise(at + 1);
        }
        return kind(at) == Kind::OpenBrace ? at : none;
    }

    void read_block(Index first, Index brace, Context context) {
        const Index id = open_node(Part::Block, {first, source_.after(brace)}, context.parent);
        bool is_named = false;
        bool is_namespace = false;
        for (Index at = g_.skip_noise(first); at < brace; at = g_.skip_noise(at + 1)) {
            is_namespace |= kind(at) == Kind::Namespace;
            if (kind(at) == Kind::Name) {
                is_named = true;
                enter_space(id, source_.name(at), kind(first) == Kind::Inline || kind(at - 1) == Kind::Inline, context);
            }
        }
        if (is_namespace && !is_named) {
            context.unnamed = true;
            enter_space(id, none, true, context);
        }
        context.parent = id;
        ++context.depth;
        read_scope({brace + 1, source_.after(brace) - 1}, context);
        close_node(id);
    }

    void read_class_body(Index parent, Index brace, int depth) {
        too_deep_ |= depth > max_scope_depth;
        for (Index at = brace + 1; at + 1 < source_.after(brace) && !too_deep_;) {
            if (is_filler(at) || kind(at) == Kind::Access || kind(at) == Kind::Colon) {
                ++at;
                continue;
            }
            const Declaration d = read_declaration(g_, at, true);
            note_templates(d);
            if (const Index name = d.form == Form::Alias ? d.name.name
                                   : d.has_class_key     ? d.type.name
                                                         : none;
                kind(name) == Kind::Name) {
                facts(name).is_member_type = true;
            }
            const bool is_live_data = d.form == Form::Variable && d.is_static && d.is_inline && !d.is_constexpr;
            const bool injects = d.is_friend && d.is_definition && d.is_deduced;
            node(node(parent).owner).has_effect |= d.is_forced || is_live_data || (injects && node(parent).in_template);
            if (d.form == Form::Function || (d.form == Form::Type && d.is_friend)) {
                const Index id = open_node(Part::Member, {at, d.end}, parent);
                attach(id, d);
                note_prototype(d);
                node(id).first_of_its_name = !d.is_friend && is_first_member(brace, d);
                if (brace == tree_.declaration_of(node(parent)).type_body && !d.is_friend && !d.is_structor &&
                    kind(d.name.name) == Kind::Name) {
                    tree_.member_functions.insert(pair_of(parent, source_.name(d.name.name)));
                }
                add_body(id, d);
                close_node(id);
            } else if (d.type_body != none && !d.is_enum) {
                const bool outer_template = node(parent).in_template;
                node(parent).in_template = outer_template || d.is_template();
                read_class_body(parent, d.type_body, depth + 1);
                node(parent).in_template = outer_template;
            }
            at = d.end;
        }
    }
    // NOLINTEND(misc-no-recursion)

    /// Operators that start with the same character count as one name.
    bool is_first_member(Index brace, const Declaration& d) {
        const Index at = d.name.name;
        const NameId name = kind(at) == Kind::Operator
                                ? none - static_cast<unsigned char>(source_.text[source_.tokens[at + 1].offset])
                            : kind(at) == Kind::Name && !d.name.destructor ? source_.name(at)
                                                                           : none;
        return members_.insert(pair_of(brace, name)).second;
    }

    /// A namespace is transparent if its members can be named without it. Its first opening decides that.
    void enter_space(Index block, NameId name, bool is_transparent, Context& context) {
        const auto [entry, is_new] =
            spaces_.try_emplace({context.space, name}, Space{static_cast<Index>(spaces_.size() + 1), is_transparent});
        Space& space = entry->second;
        node(block).first_of_its_name |= is_new;
        if (is_new) {
            space.realm = tree_.realms.open(name, context.realm, is_transparent);
        }
        context.realm = space.realm;
        context.space = space.number;
        if (!space.is_transparent) {
            context.lookup_space = space.number;
            context.lookup_name = name;
        }
    }

    Index read_namespace_member(Index first, const Context& context) {
        Declaration d = read_declaration(g_, first, false);
        if (has_unknown_pragma({first, d.end})) {
            d.is_forced = true;
        }
        const Index end = kind(d.end) == Kind::Semicolon ? d.end + 1 : d.end;
        const Index id = open_node(Part::Declaration, {first, end}, context.parent);
        attach(id, d);
        read_directives(d, node(id).origin, context.realm);
        node(id).sight = number_of(sight_for(d, node(id).origin, context.realm));
        node(id).in_unnamed_namespace = context.unnamed;
        node(id).lookup_namespace = context.lookup_name;
        note_templates(d);
        note_names(d);
        if (d.form == Form::Function && kind(d.name.name) == Kind::Name && !d.name.qualified()) {
            node(id).first_of_its_name =
                functions_.insert(pair_of(context.lookup_space, source_.name(d.name.name))).second;
        }
        if (d.type_body != none && !d.is_enum) {
            if (kind(d.type.name) == Kind::Name) {
                NameFacts& type = facts(d.type.name);
                type.only_definition = type.is_defined_class ? none : id;
                type.is_defined_class = true;
            }
            read_class_body(id, d.type_body, context.depth + 1);
        }
        add_body(id, d);
        close_node(id);
        return end;
    }

    void add_body(Index parent, const Declaration& d) {
        if (d.body != none) {
            open_node(Part::Body, {d.body, d.end}, parent);
        }
    }

    bool has_unknown_pragma(Range range) {
        bool found = false;
        for (; pragma_ < source_.pragmas.size() && source_.pragmas[pragma_].token < range.end; ++pragma_) {
            found |=
                source_.pragmas[pragma_].token >= range.first && source_.pragmas[pragma_].role == Pragma::Role::Unknown;
        }
        return found;
    }

    /// Takes in a declaration's using-directives and namespace aliases. One in a function counts for its whole realm.
    void read_directives(const Declaration& d, Origin origin, Realms realm) {
        const std::vector<Index>& keywords = source_.namespace_keywords;
        for (; keyword_ < keywords.size() && keywords[keyword_] < d.end; ++keyword_) {
            const Index at = keywords[keyword_];
            const bool is_directive = at > 0 && kind(at - 1) == Kind::Using;
            if (!is_directive && (kind(at + 1) != Kind::Name || kind(at + 2) != Kind::Assign)) {
                continue;
            }
            const QualifiedId id = g_.read_id(is_directive ? at + 1 : at + 3);
            Realms target;
            if (id.valid() && kind(id.name) == Kind::Name) {
                target = tree_.realms.enter(source_.name(id.name),
                                            tree_.realms.searched_for(g_, id, sight_for(d, origin, realm)));
            }
            target = target.empty() ? all_realms : target;
            if (is_directive) {
                tree_.realms.add_directive(realm, target);
            } else {
                tree_.realms.add_alias(source_.name(at + 1), target);
            }
        }
    }

    [[nodiscard]] Sight sight_for(const Declaration& d, Origin origin, Realms realm) const {
        // `void a::f() {}` looks names up in `a`, wherever it stands.
        const QualifiedId& id = d.form == Form::Type ? d.type : d.name;
        const bool is_elsewhere =
            d.form != Form::UsingDeclaration && d.form != Form::UsingDirective && id.valid() && id.qualified();
        const Sight sight = tree_.realms.sight_from(realm);
        if (d.form == Form::Unclassified ||
            (is_elsewhere && (!is_known_library(origin) || !tree_.realms.searched_for(g_, id, sight).empty()))) {
            return {all_realms, all_realms, all_realms};
        }
        if (id.valid() && id.arguments != none && !is_known_library(origin)) {
            return {sight.unqualified, sight.unqualified, sight.global};  // It specialises whatever its name finds.
        }
        const bool is_global_class = is_elsewhere && realm == global_realm && tree_.class_qualifier(id) == id.first;
        return is_elsewhere && !is_global_class ? tree_.realms.sight_from_inside(realm) : sight;
    }

    Index number_of(const Sight& sight) {
        if (tree_.sights.back() != sight) {
            tree_.sights.push_back(sight);
        }
        return static_cast<Index>(tree_.sights.size() - 1);
    }

    void note_templates(const Declaration& d) {
        if (!d.is_template()) {
            return;
        }
        const Index name = d.form == Form::Type ? d.type.name : d.name.name;
        const bool is_member_of_template = d.form == Form::Variable && d.name.qualified();
        if (kind(name) == Kind::Name && !is_member_of_template) {
            facts(name).is_template = true;
        }
    }

    /// `template <class> class Name`, as a parameter. They are used before their declaration has been read to its end.
    void note_template_template_parameters() {
        for (Index at = 0; at < source_.token_count; ++at) {
            if (source_.kind(at) == Kind::Greater &&
                (kind(at + 1) == Kind::ClassKey || kind(at + 1) == Kind::Typename)) {
                const Index name = kind(at + 2) == Kind::Ellipsis ? at + 3 : at + 2;
                const Kind next = kind(name + 1);
                if (kind(name) == Kind::Name &&
                    (next == Kind::Comma || next == Kind::Greater || next == Kind::Assign)) {
                    facts(name).is_template = true;
                }
            }
        }
    }

    void note_prototype(const Declaration& d) {
        if (d.form == Form::Function && !d.is_definition && kind(d.name.name) == Kind::Name) {
            facts(d.name.name).has_host_prototype |= d.on_host || !d.on_device;
            facts(d.name.name).has_device_prototype |= d.on_device;
        }
    }

    void note_alias(const Declaration& d, Index at) {
        const bool names_type =
            !d.is_pointer && !d.has_more_declarators && d.type.valid() && kind(d.type.name) == Kind::Name;
        const NameId target = names_type ? source_.name(d.type.name) : none;
        if (d.has_class_key && target == source_.name(at)) {
            return;  // `typedef struct x x;`
        }
        NameFacts& alias = facts(at);
        if (tree_.is_namesake_alias(d, source_.name(at))) {
            return;
        }
        const bool is_scalar = d.is_builtin_type || (names_type && tree_.facts[target].is_scalar_alias);
        const NameId aliased = names_type && !d.type.qualified() && !d.is_template() ? target : none;
        alias.is_scalar_alias = is_scalar && (alias.is_scalar_alias || !alias.is_alias);
        alias.alias_of = !alias.is_alias || alias.alias_of == aliased ? aliased : none;
        bool is_wide = false;
        for (Index inner = d.type.arguments; names_type && inner < d.type.end; ++inner) {
            is_wide |= kind(inner) == Kind::BuiltinType && source_.spelling(inner) == "wchar_t";
        }
        alias.is_wide_alias = is_wide && (alias.is_wide_alias || !alias.is_alias);
        alias.is_alias = true;
    }

    void note_names(const Declaration& d) {
        note_prototype(d);
        if (d.form == Form::UsingDeclaration || d.form == Form::UsingDirective || d.form == Form::Guide ||
            (d.name.valid() && d.name.qualified())) {
            return;
        }
        tree_.for_declared_names(d, [&](Index at) {
            if (at == d.type.name) {
                facts(at).is_class = true;
                facts(at).instantiated_whole |= d.is_instantiation && !d.is_extern;
                facts(at).instantiated_elsewhere |= d.is_instantiation && d.is_extern;
            } else if (d.form == Form::Alias && at >= d.name.name) {
                note_alias(d, at);
            } else {
                facts(at).is_value = true;
                facts(at).declared_extern |= d.is_extern;
            }
        });
    }

    Tree& tree_;
    const Source& source_;
    Grammar g_;
    std::map<std::pair<Index, NameId>, Space> spaces_;
    std::unordered_set<std::uint64_t> functions_;
    std::unordered_set<std::uint64_t> members_;
    std::size_t region_ = 0;
    std::size_t pragma_ = 0;
    std::size_t keyword_ = 0;
    bool too_deep_ = false;
};

}  // namespace

Index Tree::class_qualifier(const QualifiedId& id) const {
    for (Index at = id.first; id.valid() && at + (id.destructor ? 1U : 0U) < id.name; ++at) {
        if (source.kind(at) == Kind::Scope) {
            continue;
        }
        if (source.kind(at) != Kind::Name || source.kind(at + 1) != Kind::Scope ||
            !realms.is_namespace(source.name(at))) {
            return at;
        }
    }
    return none;
}

bool Tree::is_namesake_alias(const Declaration& d, NameId name) const {
    return d.form == Form::Alias && !d.is_pointer && !d.has_more_declarators && d.type.valid() &&
           source.kind(d.type.name) == Kind::Name && source.name(d.type.name) == name &&
           class_qualifier(d.type) == none;
}

std::optional<Tree> parse(Source source) {
    const std::size_t name_count = source.names.size();
    const std::size_t token_count = source.token_count;
    Tree tree{std::move(source), Facts(name_count), RealmTable(name_count), {}, {}, {}, {}};
    tree.nodes.reserve(token_count / 16);
    tree.declarations.reserve(token_count / 16);
    return Parser(tree).run() ? std::optional(std::move(tree)) : std::nullopt;
}

}  // namespace cukiln::slice
