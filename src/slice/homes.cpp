#include "slice/homes.hpp"

namespace cukiln::slice {

Homes::Homes(const Tree& tree) {
    for (const Node& node : tree.nodes) {
        if (node.part != Part::Declaration) {
            continue;
        }
        const Declaration& d = tree.declaration_of(node);
        const bool is_redeclaration = d.form != Form::UsingDeclaration && d.name.valid() && d.name.qualified();
        if (d.form == Form::UsingDirective || d.form == Form::Guide || is_redeclaration) {
            continue;
        }
        tree.for_declared_names(d, [&](Index at) {
            const NameId name = tree.source.name(at);
            if (!tree.facts[name].is_class) {
                return;
            }
            const bool is_import = d.form == Form::UsingDeclaration || tree.is_namesake_alias(d, name);
            Entry& entry = entries_[name];
            Realms& realms = at == d.type.name ? entry.classes : is_import ? entry.imports : entry.others;
            realms |= tree.sights[node.sight].own;
        });
    }
}

Realms Homes::of_class(NameId name, Realms searched) const {
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
        return no_realm;
    }
    const Entry& entry = found->second;
    searched = entry.imports.meets(searched) ? all_realms : searched;
    return entry.others.meets(searched) ? no_realm : entry.classes & searched;
}

}  // namespace cukiln::slice
