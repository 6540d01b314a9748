#include "slice/gates.hpp"

#include <algorithm>

#include "slice/libstdcxx.hpp"

namespace cukiln::slice {
namespace {

/// A parameter or template argument whose type is a class, or a pointer or reference to one.
struct ClassItem {
    Gate gate;
    Index arguments = none;
    bool is_deduced = false;  ///< `X<T>`: only an `X`, or a class derived from one, matches it.
    bool is_mutable_reference = false;

    [[nodiscard]] bool allows_conversion() const { return !is_deduced && !is_mutable_reference; }
};

class GateFinder {
public:
    GateFinder(const Tree& tree, const Homes& homes, const Node& node)
        : tree_(tree), homes_(homes), node_(node), d_(tree.declaration_of(node)), g_(tree.grammar()) {}

    Gates find() && {
        if (node_.part == Part::Member) {
            add_member_gates();
            return std::move(gates_);
        }
        const QualifiedId& id = d_.form == Form::Type ? d_.type : d_.name;
        if (node_.lookup_namespace != none) {
            gates_.all.push_back({node_.lookup_namespace, no_realm});
        }
        if (!id.valid() || d_.form == Form::Guide || d_.form == Form::UsingDeclaration ||
            d_.form == Form::UsingDirective) {
            return std::move(gates_);
        }
        add_wide_character_gates(id);
        if (const Index owner = tree_.class_qualifier(id); owner != none) {
            add_owner_gate(owner);
        } else if (d_.form == Form::Function) {
            add_parameter_gates();
        } else if (id.arguments != none && (d_.is_template() || d_.is_specialization || d_.is_instantiation) &&
                   read_template_parameters()) {
            add_argument_gates(id.arguments);
        }
        return std::move(gates_);
    }

private:
    void add_owner_gate(Index owner) {
        if (g_.kind(owner) != Kind::Name) {
            return;
        }
        const NameId name = tree_.source.name(owner);
        const NameFacts& facts = tree_.facts[name];
        const Sight& sight = tree_.sights[node_.sight];
        if (const Realms homes = homes_.of_class(name, sight.own); !homes.empty()) {
            gates_.all.push_back({name, homes});
        } else if (facts.is_class && !facts.is_alias) {
            gates_.all.push_back({name, sight.unqualified});
        } else if (const std::optional<Gate> gate = gate_behind_alias(facts)) {
            gates_.all.push_back(*gate);
        }
    }

    /// Template arguments have to match exactly, and so do their own.
    void add_argument_gates(Index opener) {
        for (const ClassItem& item : class_items(opener)) {
            gates_.all.push_back(item.gate);
            if (item.arguments != none) {
                add_all(class_items(item.arguments));
            }
        }
    }

    void add_all(const std::vector<ClassItem>& items) {
        for (const ClassItem& item : items) {
            gates_.all.push_back(item.gate);
        }
    }

    /// The standard library has everything again for `wchar_t`, which few programs use.
    void add_wide_character_gates(const QualifiedId& id) {
        const bool is_exact =
            d_.is_specialization || d_.is_instantiation || (!d_.is_template() && tree_.class_qualifier(id) != none);
        const Index end =
            d_.form == Form::Function && tree_.class_qualifier(id) == none ? tree_.source.after(d_.parameters) : id.end;
        for (Index at = id.first; node_.origin == Origin::Standard && is_exact && at < end; ++at) {
            if (g_.kind(at) == Kind::BuiltinType && is_wide_character(tree_.source.spelling(at))) {
                gates_.all.push_back({tree_.source.name(at), all_realms});
            } else if (g_.kind(at) == Kind::Name && tree_.facts[tree_.source.name(at)].is_wide_alias) {
                gates_.all.push_back({tree_.source.names.find("wchar_t"), all_realms});
            }
        }
    }

    void add_member_gates() {
        if (d_.parameters != none && read_template_parameters()) {
            std::vector<ClassItem> items = class_items(d_.parameters);
            std::erase_if(items, [](const ClassItem& item) { return item.allows_conversion(); });
            add_all(items);
        }
    }

    void add_parameter_gates() {
        const bool is_operator = g_.kind(d_.name.name) == Kind::Operator;
        const bool is_exact = d_.is_instantiation || d_.is_specialization;
        const bool is_known = is_known_library(node_.origin);
        const bool allocates = is_operator && g_.kind(d_.name.name + 1) == Kind::Keyword;
        if ((!is_operator && !is_exact && !is_known) || allocates || !read_template_parameters()) {
            return;
        }
        if (is_exact && d_.name.arguments != none) {
            add_argument_gates(d_.name.arguments);
        }
        std::vector<ClassItem> items = class_items(d_.parameters);
        std::vector<ClassItem> certain;
        std::ranges::copy_if(items, std::back_inserter(certain),
                             [&](const ClassItem& item) { return is_exact || !item.allows_conversion(); });
        // Any other parameter may be reached through a conversion. The known libraries do not convert all operands.
        if (certain.empty() && is_operator && is_known && !is_exact) {
            std::ranges::transform(items, std::back_inserter(gates_.any), &ClassItem::gate);
        }
        // One overload stays if ordinary look-up finds it, so that a call in a template still finds the name.
        if (!is_operator && !is_exact && node_.first_of_its_name &&
            tree_.source.spelling(d_.name.name) != libstdcxx::copy_helper) {
            std::ranges::transform(certain, std::back_inserter(gates_.any), &ClassItem::gate);
            if (!certain.empty()) {
                gates_.any.push_back({tree_.source.name(d_.name.name), tree_.sights[node_.sight].own});
            }
            return;
        }
        add_all(certain);
        // The standard library's only shift operators that take any two types are those for temporary streams.
        const std::string_view symbol = tree_.source.text.substr(tree_.source.tokens[d_.name.name + 1].offset, 2);
        if (const NameId stream = tree_.source.names.find(libstdcxx::stream_base);
            is_operator && items.empty() && node_.origin == Origin::Standard && (symbol == "<<" || symbol == ">>") &&
            stream != none) {
            gates_.all.push_back({stream, all_realms});
        }
    }

    /// False if there are too many to be worth the search.
    bool read_template_parameters() {
        constexpr std::size_t most_parameters = 64;
        if (!d_.is_template()) {
            return true;
        }
        for (const Range item : g_.items(d_.template_parameters)) {
            Index end = item.first;
            while (end < item.end && g_.kind(end) != Kind::Assign) {
                end = g_.kind(end) == Kind::Less ? g_.skip_angles(end) : tree_.source.after(end);
            }
            if (end <= item.end && g_.kind(end - 1) == Kind::Name) {
                parameters_.push_back(tree_.source.name(end - 1));
            }
        }
        return parameters_.size() <= most_parameters;
    }

    [[nodiscard]] bool is_parameter(Index at) const {
        return g_.kind(at) == Kind::Name && std::ranges::contains(parameters_, tree_.source.name(at));
    }

    [[nodiscard]] Index skip_qualifiers(Index at) const {
        while (g_.kind(at) == Kind::Const || g_.kind(at) == Kind::Volatile) {
            ++at;
        }
        return at;
    }

    [[nodiscard]] bool deduces(Index arguments) const {
        return arguments != none && std::ranges::any_of(g_.items(arguments), [&](Range item) {
                   const Index at = skip_qualifiers(item.first);
                   const Kind next = g_.kind(at + 1);
                   return is_parameter(at) && (at + 1 == item.end ||
                                               (at + 2 == item.end && (next == Kind::Ellipsis || next == Kind::Star)));
               });
    }

    [[nodiscard]] std::optional<Gate> gate_for(const QualifiedId& id) const {
        if (!id.valid() || g_.kind(id.name) != Kind::Name || is_parameter(id.name)) {
            return std::nullopt;
        }
        const NameId name = tree_.source.name(id.name);
        const NameFacts& facts = tree_.facts[name];
        if (node_.part == Part::Member && facts.is_member_type && !id.qualified()) {
            return std::nullopt;
        }
        const Realms realms = tree_.realms.searched_for(g_, id, tree_.sights[node_.sight]);
        if (const Realms homes = homes_.of_class(name, realms); !homes.empty()) {
            return Gate{name, homes};
        }
        return realms.empty() ? std::nullopt : gate_behind_alias(facts);
    }

    [[nodiscard]] std::optional<Gate> gate_behind_alias(const NameFacts& facts) const {
        const bool stands_for_class =
            !facts.is_class && !facts.is_value && facts.alias_of != none && tree_.facts[facts.alias_of].is_only_class();
        return stands_for_class ? std::optional(Gate{facts.alias_of, all_realms}) : std::nullopt;
    }

    [[nodiscard]] std::vector<ClassItem> class_items(Index opener) const {
        std::vector<ClassItem> found;
        for (const Range item : g_.items(opener)) {
            const QualifiedId id = g_.read_id(skip_qualifiers(item.first));
            const std::optional<Gate> gate = gate_for(id);
            Index at = id.end;
            while (gate && at < item.end &&
                   (g_.kind(at) == Kind::Star || g_.kind(at) == Kind::Amp || g_.kind(at) == Kind::AmpAmp ||
                    g_.kind(at) == Kind::Const)) {
                ++at;
            }
            const bool is_plain = at == item.end || (at + 1 == item.end && g_.kind(at) == Kind::Name);
            if (gate && is_plain) {
                found.push_back({*gate, id.arguments, deduces(id.arguments),
                                 id.first == item.first && g_.kind(id.end) == Kind::Amp});
            }
        }
        return found;
    }

    const Tree& tree_;
    const Homes& homes_;
    const Node& node_;
    const Declaration& d_;
    Grammar g_;
    std::vector<NameId> parameters_;
    Gates gates_;
};

}  // namespace

Gates gates_of(const Tree& tree, const Homes& homes, const Node& node) { return GateFinder(tree, homes, node).find(); }

}  // namespace cukiln::slice
