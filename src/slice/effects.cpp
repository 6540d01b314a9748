// Effects spread backwards: from a template that has one, to every declaration that mentions its name.
// Members need no tracking of their own, since an object's type always arrives through some name.
// For the same reason the standard library is left out: it only instantiates what its callers hand it.

#include "slice/effects.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "support/text.hpp"

namespace cukiln::slice {
namespace {

/// For each name, the nodes that mention it.
class Users {
public:
    struct User {
        Realms realms;
        Index node;
        Index next;
        bool calls;
    };

    Users(const Tree& tree, const MentionFinder& finder, Origin last_origin) : first_(tree.facts.size(), none) {
        std::vector<Mention> mentions;
        for (Index id = 0; id < tree.nodes.size(); ++id) {
            if (tree.nodes[id].part == Part::Block || tree.nodes[id].origin > last_origin) {
                continue;
            }
            mentions.clear();
            finder.find(id, false, mentions);
            for (const Mention& mention : mentions) {
                const NameFacts& facts = tree.facts[mention.name];
                if (facts.is_class || facts.is_alias || facts.is_value) {
                    add(id, mention);
                }
            }
        }
    }

    template <typename Visit>
    void for_each(NameId name, Visit visit) const {
        for (Index at = first_[name]; at != none; at = users_[at].next) {
            visit(users_[at]);
        }
    }

private:
    void add(Index node, const Mention& mention) {
        const bool calls = (mention.uses & as_call) != 0;
        Index& first = first_[mention.name];
        if (first != none && users_[first].node == node) {
            users_[first].realms |= mention.realms;
            users_[first].calls |= calls;
        } else if (!mention.realms.empty() || calls) {
            users_.push_back({mention.realms, node, first, calls});
            first = static_cast<Index>(users_.size() - 1);
        }
    }

    std::vector<Index> first_;
    std::vector<User> users_;
};

/// Whether the standard library may call this function without having heard of it.
bool is_customization(const Source& source, const Declaration& d) {
    return d.form == Form::Function &&
           one_of(source.spelling(d.name.name), {"operator", "swap", "iter_swap", "iter_move", "begin", "end", "get"});
}

/// How far an effect spreads inside the toolkit.
enum class InToolkit : std::uint8_t { Nowhere, ThroughFunctions, Everywhere };

class Spread {
public:
    Spread(const Tree& tree, const Users& users, InToolkit in_toolkit)
        : tree_(tree),
          users_(users),
          in_toolkit_(in_toolkit),
          marked_(tree.nodes.size()),
          exported_(tree.nodes.size()) {}

    void add_source(Index id) {
        const Index owner = tree_.nodes[id].owner;
        if (!exported_[owner]) {
            exported_[owner] = true;
            queue_.push_back(owner);
        }
    }

    std::vector<bool> run() && {
        while (!queue_.empty()) {
            const Index id = queue_.back();
            queue_.pop_back();
            export_names(tree_.nodes[id]);
        }
        return std::move(marked_);
    }

private:
    void mark(Index id) {
        marked_[id] = true;
        const Node& node = tree_.nodes[id];
        if (in_toolkit_ == InToolkit::ThroughFunctions && is_part_of_type(node)) {
            return;
        }
        // A plain function's body does its instantiating whether or not it has callers.
        if (node.part != Part::Body || node.in_template || tree_.declaration_of(node).is_deduced) {
            add_source(id);
        }
    }

    [[nodiscard]] bool is_part_of_type(const Node& node) const {
        const Declaration& owner = tree_.declaration_of(tree_.nodes[node.owner]);
        return owner.form == Form::Type || owner.form == Form::Alias || tree_.class_qualifier(owner.name) != none;
    }

    void export_names(const Node& node) {
        const Declaration& d = tree_.declaration_of(node);
        const Source& source = tree_.source;
        const QualifiedId& id = d.form == Form::Type ? d.type : d.name;
        const bool is_specialization = id.valid() && id.arguments != none && !d.is_instantiation;
        if (const Index owner = tree_.class_qualifier(id); owner != none && source.kind(owner) == Kind::Name) {
            export_name(node, source.name(owner));
        } else if (d.form != Form::UsingDirective && !(is_specialization && is_known_library(node.origin))) {
            tree_.for_declared_names(d, [&](Index at) { export_name(node, source.name(at)); });
        }
        // These are used without being named, by whoever holds an object of a class in their head.
        const bool is_implicit = d.form == Form::Unclassified || is_specialization || is_customization(source, d);
        if (is_implicit && !is_known_library(node.origin)) {
            const Index head_end = std::min({d.end, d.body, d.type_body});
            for (Index at = node.first; at < head_end; ++at) {
                if (source.kind(at) == Kind::Name &&
                    (d.form == Form::Unclassified || tree_.facts[source.name(at)].is_class)) {
                    export_name(node, source.name(at), all_realms);
                }
            }
        }
    }

    void export_name(const Node& node, NameId name, Realms more_realms = no_realm) {
        const Realms own = tree_.sights[node.sight].own | more_realms;
        const bool is_known = is_known_library(node.origin);
        const Form form = tree_.declaration_of(node).form;
        const bool is_function = form == Form::Function || form == Form::UsingDeclaration;
        if (!done_.emplace(name, own, is_known, is_function).second) {
            return;
        }
        users_.for_each(name, [&](const Users::User& user) {
            const bool user_is_known = is_known_library(tree_.nodes[user.node].origin);
            const bool finds = user.realms.meets(own) || (user.calls && is_function && !user_is_known);
            if (finds && (!user_is_known || (is_known && in_toolkit_ != InToolkit::Nowhere))) {
                mark(user.node);
            }
        });
    }

    const Tree& tree_;
    const Users& users_;
    InToolkit in_toolkit_;
    std::vector<bool> marked_;
    std::vector<bool> exported_;
    std::vector<Index> queue_;
    std::set<std::tuple<NameId, Realms, bool, bool>> done_;
};

bool creates_when_instantiated(const Node& node, const Declaration& d) {
    if (node.part != Part::Declaration || node.origin == Origin::Standard) {
        return false;
    }
    if (d.is_template() && (d.is_kernel || (d.form == Form::Variable && d.on_device))) {
        return true;
    }
    const bool is_initialised_data = d.is_template() && d.form == Form::Variable && !d.is_constexpr;
    return !is_known_library(node.origin) &&
           (is_initialised_data || node.has_effect || (d.is_template() && d.is_forced) || d.form == Form::Unclassified);
}

bool is_device_template(const Node& node, const Declaration& d, bool constexpr_runs_on_device) {
    if (!node.in_template || node.origin == Origin::Standard || node.part == Part::Body) {
        return false;
    }
    if (d.form != Form::Function) {
        return node.origin == Origin::Toolkit;  // Assumed, to spare a walk through the toolkit.
    }
    return d.on_device || (d.is_constexpr && constexpr_runs_on_device);
}

bool has_device_data(const Tree& tree, const Node& body, const Options& options) {
    const Declaration& d = tree.declaration_of(body);
    bool has_data = false;
    bool on_device = d.on_device;
    for (Index at = body.first; at < body.end && body.origin != Origin::Standard; ++at) {
        const bool is_attribute = tree.source.kind(at) == Kind::Attribute && tree.source.kind(at + 3) == Kind::Name;
        const std::string_view attribute = is_attribute ? tree.source.spelling(at + 3) : "";
        has_data |= tree.source.kind(at) == Kind::Static || attribute == "shared";
        on_device |= attribute == "device";  // A lambda.
    }
    return has_data && (on_device || (d.is_constexpr && options.constexpr_runs_on_device));
}

bool has_generic_lambda(const Source& source, const Node& node) {
    for (Index at = node.first; at < node.end; ++at) {
        const Index next = source.after(at);
        if (source.kind(at) == Kind::OpenBracket && source.kind(next) == Kind::Less &&
            source.kind(at - 1) != Kind::Name) {
            return true;
        }
        for (Index inner = next + 1; source.kind(at) == Kind::OpenBracket && source.kind(next) == Kind::OpenParen &&
                                     source.kind(inner) != Kind::Close;
             inner = source.after(inner)) {
            if (source.kind(inner) == Kind::Auto) {
                return true;
            }
        }
    }
    return false;
}

/// Whether a class is named anywhere but in its own members.
bool is_used_outside(const Tree& tree, const Users& users, Index class_node, const Declaration& d) {
    if (d.form != Form::Type || d.type.qualified() || d.type.arguments != none) {
        return true;
    }
    const NameId name = tree.source.name(d.type.name);
    bool is_used = false;
    users.for_each(name, [&](const Users::User& user) {
        const Index owner = tree.nodes[user.node].owner;
        const Index qualifier = tree.class_qualifier(tree.declaration_of(tree.nodes[owner]).name);
        is_used |= owner != class_node && (qualifier == none || tree.source.name(qualifier) != name);
    });
    return is_used;
}

/// Whether the node is, or uses, a template that standard code could instantiate through an object handed to it.
bool offers_callback(const Tree& tree, const Users& users, const Node& node) {
    const Declaration& d = tree.declaration_of(node);
    const Declaration& owner = tree.declaration_of(tree.nodes[node.owner]);
    const bool is_member =
        node.part == Part::Member && node.in_template && is_used_outside(tree, users, node.owner, owner);
    const bool is_free_customization = node.part == Part::Declaration && is_customization(tree.source, d);
    return d.form == Form::Unclassified ||
           (node.in_template && (is_member || is_free_customization || node.has_effect)) ||
           (node.part == Part::Declaration && node.first > 0 && has_generic_lambda(tree.source, node));
}

}  // namespace

Effects find_effects(const Tree& tree, const MentionFinder& finder, const Options& options) {
    std::vector<Index> creators;
    std::vector<Index> device_templates;
    std::vector<Index> holders;
    for (Index id = 0; id < tree.nodes.size(); ++id) {
        const Node& node = tree.nodes[id];
        if (node.part != Part::Block && creates_when_instantiated(node, tree.declaration_of(node))) {
            creators.push_back(id);
        }
        if (node.part != Part::Block &&
            is_device_template(node, tree.declaration_of(node), options.constexpr_runs_on_device)) {
            device_templates.push_back(id);
        }
        if (node.part == Part::Declaration && options.for_clang && options.side == Side::Device &&
            !is_known_library(node.origin) && tree.declaration_of(node).form == Form::Variable &&
            tree.declaration_of(node).on_device) {
            creators.push_back(id);
        }
        if (node.part == Part::Body && options.keeps_unused_device_data && has_device_data(tree, node, options)) {
            (node.in_template ? creators : holders).push_back(id);
        }
    }
    const bool toolkit_creates =
        std::ranges::any_of(creators, [&](Index id) { return tree.nodes[id].origin == Origin::Toolkit; });
    const Users users(tree, finder, toolkit_creates ? Origin::Toolkit : Origin::System);
    const auto spread = [&](const std::vector<Index>& sources, InToolkit in_toolkit) {
        Spread walk(tree, users, in_toolkit);
        for (const Index id : sources) {
            walk.add_source(id);
        }
        return std::move(walk).run();
    };
    Effects effects{spread(creators, InToolkit::Everywhere), spread(device_templates, InToolkit::Nowhere),
                    spread(creators, InToolkit::ThroughFunctions)};
    for (const Index id : holders) {
        effects.creates[id] = true;
        effects.calls_creator[id] = true;
    }
    for (Index id = 0; id < tree.nodes.size() && !effects.standard_calls_back; ++id) {
        if (const Node& node = tree.nodes[id]; node.part != Part::Block && !is_known_library(node.origin)) {
            effects.standard_calls_back =
                offers_callback(tree, users, node) || (toolkit_creates && effects.creates[id]);
        }
    }
    return effects;
}

}  // namespace cukiln::slice
