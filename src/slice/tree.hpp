#pragma once

#include <unordered_set>

#include "slice/declaration.hpp"
#include "slice/realms.hpp"

namespace cukiln::slice {

enum class Part : std::uint8_t {
    Block,        ///< A namespace or `extern "C"` block.
    Declaration,  ///< At namespace scope.
    Member,       ///< A function or friend inside a class.
    Body,
};

/// A run of tokens that is kept or dropped as one, less the runs of its children.
struct Node {
    Index first = 0;
    Index end = 0;
    Index parent = none;
    Index subtree_end = 0;  ///< Nodes are in source order, so the descendants are the nodes up to here.
    Index owner = none;     ///< The namespace-scope declaration that this is or is inside.
    Index declaration = none;
    Index sight = 0;
    NameId lookup_namespace = none;  ///< The innermost one around it that is neither inline nor unnamed.
    Part part = Part::Block;
    Origin origin = Origin::MainFile;
    bool in_template : 1 = false;
    bool in_unnamed_namespace : 1 = false;
    bool first_of_its_name : 1 = false;  ///< In its namespace or class. For a block: the namespace's first opening.
    bool has_effect : 1 = false;  ///< Something in it acts as soon as it exists; in a template, once instantiated.
};

/// The declarations of a translation unit.
struct Tree {
    Source source;
    Facts facts;
    RealmTable realms;
    std::vector<Node> nodes;
    std::vector<Declaration> declarations;
    std::vector<Sight> sights;
    /// Each as its class's node and its name. Not those of nested classes.
    std::unordered_set<std::uint64_t> member_functions;

    [[nodiscard]] Grammar grammar() const { return {source, facts}; }
    [[nodiscard]] const Declaration& declaration_of(const Node& node) const { return declarations[node.declaration]; }
    [[nodiscard]] bool has_member_function(Index class_node, NameId name) const {
        return member_functions.contains(pair_of(class_node, name));
    }
    /// The class that an out-of-line member belongs to, as the position of its name; `none` for anything else.
    [[nodiscard]] Index class_qualifier(const QualifiedId& id) const;
    /// Whether this is an alias with the spelling of its class, as in `using vector = std::vector<...>`.
    [[nodiscard]] bool is_namesake_alias(const Declaration& d, NameId name) const;

    /// Calls `visit(Range)` for each run of the node's own tokens.
    template <typename Visit>
    void for_own_tokens(Index id, Visit visit) const {
        Index at = nodes[id].first;
        for (Index child = id + 1; child < nodes[id].subtree_end; child = nodes[child].subtree_end) {
            visit(Range{at, nodes[child].first});
            at = nodes[child].end;
        }
        visit(Range{at, nodes[id].end});
    }

    /// Calls `visit(Index)` with the position of each name that a namespace-scope declaration introduces.
    template <typename Visit>
    void for_declared_names(const Declaration& d, Visit visit) const {
        const auto visit_name = [&](Index at) {
            if (at != none && source.kind(at) == Kind::Name) {
                visit(at);
            }
        };
        if (d.has_class_key && d.type.valid() && (d.type_body != none || d.form == Form::Type || d.is_typedef)) {
            visit_name(d.type.name);
        }
        if (d.is_enum && d.type_body != none) {
            for (Index at = d.type_body; at + 1 < source.after(d.type_body);
                 at = at == d.type_body ? at + 1 : source.after(at)) {
                if (at == d.type_body || source.kind(at) == Kind::Comma) {
                    visit_name(grammar().skip_noise(at + 1));
                }
            }
        }
        visit_name(d.name.name);
        // Commas in template arguments add names that are not declared here, which only keeps more.
        for (Index at = d.initializer; d.has_more_declarators && at < d.end; at = source.after(at)) {
            if (source.kind(at) == Kind::Comma) {
                Index name = at + 1;
                while (name < d.end && source.kind(name) != Kind::Name && source.kind(name) != Kind::Comma) {
                    name = grammar().is_attribute(name) ? grammar().skip_attribute(name) : name + 1;
                }
                visit_name(name);
            }
        }
    }
};

inline constexpr int max_scope_depth = 200;

/// Nothing if namespaces or classes nest past `max_scope_depth`.
std::optional<Tree> parse(Source source);

}  // namespace cukiln::slice
