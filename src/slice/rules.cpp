#include "slice/rules.hpp"

#include "slice/libstdcxx.hpp"

namespace cukiln::slice {
namespace {

class RuleMaker {
public:
    RuleMaker(const Tree& tree, const Effects& effects, const Options& options)
        : tree_(tree),
          source_(tree.source),
          effects_(effects),
          side_(options.side),
          keeps_bodies_(options.for_clang),
          owner_creates_(tree.nodes.size()) {
        rules_.with_parent.resize(tree.nodes.size());
        rules_.needs_caller.resize(tree.nodes.size());
        rules_.has_gates.resize(tree.nodes.size());
        rules_.only_in_program.resize(tree.nodes.size());
        rules_.hidden.resize(tree.nodes.size());
        rules_.first_trigger.assign(tree.facts.size(), none);
        rules_.triggers.reserve(tree.nodes.size());
        for (Index id = 0; id < tree.nodes.size(); ++id) {
            if (effects.creates[id]) {
                owner_creates_[tree.nodes[id].owner] = true;
            }
        }
    }

    Rules make() && {
        for (Index id = 0; id < tree_.nodes.size(); ++id) {
            const Node& node = tree_.nodes[id];
            switch (node.part) {
                case Part::Block: add_block(id); continue;
                case Part::Declaration: add_declaration(id); break;
                case Part::Member: add_member(id); break;
                case Part::Body:
                    rules_.with_parent[id] = keeps_bodies_ || !can_stub(id);
                    rules_.hidden[id] = !keeps_bodies_ && side_ == Side::Host && is_plain_host_code(node);
                    rules_.only_in_program[id] = side_ == Side::Device && !keeps_bodies_
                                                     ? tree_.declaration_of(node).is_kernel
                                                     : rules_.hidden[id] && is_already_compiled(node);
                    if (side_ == Side::Host && !keeps_bodies_ && !rules_.hidden[id]) {
                        add_plus_signs(node);
                    }
                    break;
            }
            rules_.needs_caller[id] = needs_caller(node);
            if (node.part == Part::Declaration && is_library_object(node, tree_.declaration_of(node))) {
                rules_.idle_roots.push_back(id);
            } else if (instantiates(id) || (node.part == Part::Declaration && is_root(node))) {
                rules_.roots.push_back(id);
            }
        }
        return std::move(rules_);
    }

private:
    [[nodiscard]] bool is_name(Index at) const { return at != none && source_.kind(at) == Kind::Name; }
    [[nodiscard]] NameFacts facts_at(Index at) const {
        return is_name(at) ? tree_.facts[source_.name(at)] : NameFacts{};
    }

    void add_trigger(Index name_at, Trigger trigger) {
        Index& first = rules_.first_trigger[source_.name(name_at)];
        trigger.next = first;
        first = static_cast<Index>(rules_.triggers.size());
        rules_.triggers.push_back(trigger);
    }

    /// Triggers `node` by each name in a block's head. False if it has none.
    bool add_block_triggers(Index block, Index node, unsigned uses) {
        bool named = false;
        for (Index at = tree_.nodes[block].first; source_.kind(at) != Kind::OpenBrace; at = source_.after(at)) {
            if (is_name(at)) {
                add_trigger(at, {.node = node, .uses = uses});
                named = true;
            }
        }
        return named;
    }

    // The first opening of a namespace says whether it is inline, and carries its attributes.
    void add_block(Index id) {
        if (tree_.nodes[id].first_of_its_name) {
            add_block_triggers(id, id, any_use | as_opening);
        }
    }

    void add_directive(Index id) {
        for (Index block = tree_.nodes[id].parent; block != none; block = tree_.nodes[block].parent) {
            const bool is_inline = source_.kind(tree_.nodes[block].first) == Kind::Inline;
            if (!is_inline && add_block_triggers(block, id, any_use)) {
                return;
            }
        }
        rules_.roots.push_back(id);
    }

    void add_declaration(Index id) {
        const Node& node = tree_.nodes[id];
        const Declaration& d = tree_.declaration_of(node);
        const Realms own = tree_.sights[node.sight].own;
        const QualifiedId& name = d.form == Form::Type ? d.type : d.name;
        const Index owner = d.form == Form::UsingDeclaration ? none : tree_.class_qualifier(name);
        if (d.form == Form::UsingDirective) {
            add_directive(id);
        } else if (d.form == Form::Guide) {
            add_trigger(name.name, {.realms = own, .node = id, .uses = without_arguments, .needs_both = true});
        } else if (owner != none &&
                   (d.form != Form::Function || is_implicit_member(d) || facts_at(owner).instantiated_whole)) {
            rules_.unnamed.push_back(id);
        } else if (owner != none) {
            add_trigger(name.name, {.node = id, .uses = as_member});
        } else if (is_known_library(node.origin) && d.form == Form::Function &&
                   source_.spelling(name.name) == libstdcxx::move && tree_.grammar().items(d.parameters).size() > 1) {
            add_trigger(name.name, {.node = id, .uses = with_many_arguments});
        } else if (name.valid() && source_.kind(name.name) == Kind::Operator) {
            add_operator(id, name.name);
        } else {
            // A qualifier may be a class that shares its name with a namespace, so any use has to count.
            const bool is_function = d.form == Form::Function || d.form == Form::UsingDeclaration;
            const unsigned uses = (is_function ? as_call : 0U) |
                                  (name.valid() && name.qualified() && d.form != Form::UsingDeclaration ? any_use : 0U);
            if (d.is_structor && name.qualified()) {
                rules_.unnamed.push_back(id);
            }
            tree_.for_declared_names(d, [&](Index at) { add_trigger(at, {.realms = own, .node = id, .uses = uses}); });
        }
    }

    void add_operator(Index id, Index keyword) {
        const Kind suffix = source_.kind(keyword + 2);
        if (source_.kind(keyword + 1) == Kind::Literal && (suffix == Kind::Implied || suffix == Kind::Name)) {
            add_trigger(keyword + 2, {.node = id, .uses = as_suffix});
        } else {
            rules_.unnamed.push_back(id);
        }
    }

    void add_plus_signs(const Node& body) {
        const Index name = tree_.declaration_of(body).name.name;
        if (body.origin == Origin::Standard && is_name(name) && source_.spelling(name) == libstdcxx::advance_helper) {
            for (Index at = body.first; at + 2 < body.end; ++at) {
                if (is_name(at) && source_.spelling(at) == "__builtin_constant_p" && is_name(at + 2)) {
                    rules_.gets_plus.push_back(at + 2);
                }
            }
        }
    }

    [[nodiscard]] bool is_implicit_member(const Declaration& d) const { return d.is_structor || !is_name(d.name.name); }

    // A virtual function stays, and so mentions its name, which in turn keeps every overrider.
    void add_member(Index id) {
        const Node& node = tree_.nodes[id];
        const Declaration& d = tree_.declaration_of(node);
        const Node& owner = tree_.nodes[node.owner];
        const Declaration& outer = tree_.declaration_of(owner);
        const Index name = d.form == Form::Type ? d.type.name : d.name.name;
        // A friend that is also declared outside its class can be called by code that never names the class.
        if (d.is_friend && d.is_definition && !owner.in_template && facts_at(name).is_value &&
            (facts_at(name).has_host_prototype || facts_at(name).has_device_prototype)) {
            add_trigger(name, {.realms = tree_.sights[owner.sight].own, .node = node.owner, .uses = as_call});
        }
        const bool is_whole = is_project(node.origin) || outer.is_forced || owner.has_effect ||
                              facts_at(outer.type.name).instantiated_whole;
        // The first of each name stays, so that the class keeps a constructor, and each name hides what it did.
        rules_.has_gates[id] = is_known_library(node.origin) && d.form == Form::Function && !is_whole &&
                               !d.is_virtual && !node.first_of_its_name;
        if (is_whole || d.is_virtual || d.is_structor || !is_name(name)) {
            rules_.with_parent[id] = true;
        } else if (d.is_friend) {
            add_trigger(name, {.node = id, .uses = any_use});
        } else {
            add_trigger(name, {.node = id, .uses = as_member});
        }
    }

    [[nodiscard]] bool has_effect(Index id) const {
        return effects_.creates[id] || (side_ == Side::Device && !keeps_bodies_ && effects_.orders[id]);
    }

    /// Whether the node may instantiate something that shows in the output, with no help from a caller.
    [[nodiscard]] bool instantiates(Index id) const {
        const Node& node = tree_.nodes[id];
        const bool holds_expressions = node.part == Part::Body || tree_.declaration_of(node).form == Form::Variable ||
                                       tree_.declaration_of(node).is_structor;
        return !node.in_template &&
               (is_known_library(node.origin) ? holds_expressions && effects_.calls_creator[id] : has_effect(id));
    }

    /// Whether the rest of the file depends on the function's head alone.
    [[nodiscard]] bool is_opaque(const Node& body) const {
        const Declaration& d = tree_.declaration_of(body);
        return !d.is_constexpr && !d.is_deduced && !tree_.declaration_of(tree_.nodes[body.owner]).is_forced;
    }

    /// A constant object's definition calls only constructors and what the compiler can evaluate.
    [[nodiscard]] bool needs_caller(const Node& node) const {
        const Declaration& d = tree_.declaration_of(node);
        if (!is_known_library(node.origin) || d.form != Form::Function || d.is_structor || d.is_kernel) {
            return false;
        }
        return node.part == Part::Body ? is_opaque(node) && node.in_template && !d.is_virtual
                                       : d.is_template() && source_.kind(d.name.name) == Kind::Operator &&
                                             source_.kind(d.name.name + 1) == Kind::OpenParen;
    }

    /// Declarations of one function add up their execution spaces, so an earlier one may have named the other side.
    [[nodiscard]] NameFacts prototypes_of(const Node& body) const {
        const Declaration& d = tree_.declaration_of(body);
        if (tree_.nodes[body.parent].part == Part::Member && !d.is_friend) {
            return {};
        }
        return is_name(d.name.name) ? facts_at(d.name.name)
                                    : NameFacts{.has_host_prototype = true, .has_device_prototype = !body.in_template};
    }

    /// Host code of the standard library cannot matter to NVIDIA's tools, unless it calls back into other templates.
    /// An empty body stays: it decides whether a type may be a device variable.
    [[nodiscard]] bool is_plain_host_code(const Node& body) const {
        return body.origin == Origin::Standard && !effects_.standard_calls_back && body.end - body.first > 2 &&
               is_opaque(body) && !tree_.declaration_of(body).on_device && !prototypes_of(body).has_device_prototype;
    }

    /// Whether a standard function is no template, or belongs to one that the library has built, as the streams do.
    [[nodiscard]] bool is_already_compiled(const Node& body) const {
        const Declaration& d = tree_.declaration_of(body);
        const bool in_class = tree_.nodes[body.parent].part == Part::Member;
        const Index owner =
            in_class ? tree_.declaration_of(tree_.nodes[body.owner]).type.name : tree_.class_qualifier(d.name);
        const bool is_string_or_stream =
            is_name(owner) && source_.spelling(owner) != libstdcxx::allocator && facts_at(owner).instantiated_elsewhere;
        return !body.in_template || (is_string_or_stream && !(in_class ? d.is_template() : d.has_two_headers));
    }

    /// Whether this side never runs the body, and nothing else depends on what is in it.
    [[nodiscard]] bool can_stub(Index id) const {
        const Node& body = tree_.nodes[id];
        const Declaration& d = tree_.declaration_of(body);
        if (side_ == Side::Device && is_plain_host_code(body)) {
            return true;
        }
        if (!is_opaque(body) || d.is_structor) {
            return false;
        }
        if (side_ == Side::Host) {
            return (d.is_kernel || (d.on_device && !d.on_host && !prototypes_of(body).has_host_prototype)) &&
                   !owner_creates_[body.owner];
        }
        return !d.on_device && !prototypes_of(body).has_device_prototype && !body.in_template && !has_effect(id) &&
               !has_effect(body.parent) && !has_effect(body.owner);
    }

    [[nodiscard]] bool is_root(const Node& node) const {
        const Declaration& d = tree_.declaration_of(node);
        if (d.form == Form::Unclassified || d.is_forced || (d.is_instantiation && !d.is_extern)) {
            return true;
        }
        if (node.in_template || d.is_instantiation) {
            return false;
        }
        if (d.form == Form::Variable && d.on_device) {
            return !d.is_device_builtin;
        }
        if (side_ == Side::Device && !d.on_device && !facts_at(d.name.name).has_device_prototype &&
            is_name(d.name.name)) {
            return false;
        }
        if (d.form == Form::Function) {
            // A known library's host functions are all inline, even where only an earlier declaration says so.
            const bool has_no_symbol =
                is_known_library(node.origin) && (!d.on_device || d.is_static || node.in_unnamed_namespace);
            return d.is_definition && (d.is_kernel || !(d.is_inline || d.is_constexpr || has_no_symbol));
        }
        return (side_ == Side::Host && node.has_effect) ||
               (d.form == Form::Variable && d.is_definition && !is_inert_constant(node, d));
    }

    /// Whether a variable leaves no symbol and runs no code.
    [[nodiscard]] bool is_inert_constant(const Node& node, const Declaration& d) const {
        if (d.is_constexpr && d.is_inline) {
            return true;
        }
        if (d.is_extern || d.is_volatile || d.has_more_declarators || d.name.qualified() ||
            facts_at(d.name.name).declared_extern) {
            return false;
        }
        if (d.is_constexpr || (d.is_const && is_known_library(node.origin))) {
            return true;
        }
        if (!d.is_const || d.initializer == none || !(d.is_builtin_type || facts_at(d.type.name).is_scalar_alias)) {
            return false;
        }
        for (Index at = d.initializer; at < d.end; ++at) {
            const Kind kind = source_.kind(at);
            if (kind == Kind::Name || kind == Kind::Implied || kind >= Kind::Asm) {
                return false;
            }
        }
        return true;
    }

    const Tree& tree_;
    const Source& source_;
    const Effects& effects_;
    Side side_;
    bool keeps_bodies_;
    std::vector<bool> owner_creates_;
    Rules rules_;
};

}  // namespace

bool is_library_object(const Node& node, const Declaration& d) {
    return node.origin == Origin::Toolkit && d.form == Form::Variable && d.on_device && d.is_constexpr &&
           !d.is_device_builtin && !node.in_template;
}

Rules make_rules(const Tree& tree, const Effects& effects, const Options& options) {
    return RuleMaker(tree, effects, options).make();
}

}  // namespace cukiln::slice
