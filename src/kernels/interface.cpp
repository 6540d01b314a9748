#include "kernels/interface.hpp"

#include "support/error.hpp"
#include "templates.hpp"

namespace cukiln::kernels {
namespace {

std::string where(const Entry& entry) { return formatted("{}:{}", entry.place.file, entry.place.line); }

/// Static locals, instances of variable templates, and what is static or in an unnamed namespace.
bool is_private_variable(const Entry& variable) {
    return starts_with_any(variable.symbol, {"_ZZ", "_ZL", "_ZT", "__nv_static"}) ||
           variable.symbol.contains("_INTERNAL_") || variable.symbol.contains("_GLOBAL__N_") ||
           unqualified(variable.symbol).contains(">");
}

bool is_constant(const Entry* type) {
    while (type != nullptr && (type->tag == Tag::Typedef || type->tag == Tag::Array || type->tag == Tag::Volatile)) {
        type = type->type;
    }
    return type != nullptr && type->tag == Tag::Const;
}

class Collector {
public:
    Collector(Interface& interface, std::span<const Description> descriptions, const Words& toolkit_folders)
        : interface_(interface), types_(interface.prefix, toolkit_folders, descriptions, text_, scope_) {
        for (const std::string& name : interface.exports()) {
            scope_.claim(name);
        }
    }

    void read(const Description& description, std::size_t source, const std::string& architecture) {
        source_ = source;
        architecture_ = architecture;
        std::vector<const Entry*> entries;
        for (const Entry& entry : description.entries) {
            const bool is_kernel = entry.tag == Tag::Function && description.parameter_sizes.contains(entry.symbol);
            if (is_kernel || (entry.tag == Tag::Variable && description.variables.contains(entry.symbol))) {
                entries.push_back(&entry);
            }
        }
        std::ranges::sort(entries, {},
                          [](const Entry* e) { return std::tie(e->place.file, e->place.line, e->symbol); });
        std::multimap<std::string, std::string> names;
        for (const auto& [name, symbol] : description.instances) {
            if (!description.parameter_sizes.contains(symbol)) {
                throw Error(
                    "{}: CUKILN_INSTANCE({}, ...) has to name a kernel that is not static or in an unnamed namespace.",
                    interface_.sources[source], name);
            }
            names.emplace(symbol, name);
        }
        for (const Entry* entry : entries) {
            const auto [first, last] = names.equal_range(entry->symbol);
            for (auto named = first; named != last; ++named) {
                add_kernel(*entry, named->second, description.parameter_sizes.at(entry->symbol));
            }
            if (first != last || types_.is_toolkit_file(entry->place.file)) {
                continue;
            }
            if (entry->tag == Tag::Function) {
                add_kernel(*entry, c_name_of(entry->name), description.parameter_sizes.at(entry->symbol));
            } else if (!is_private_variable(*entry) && !is_constant(entry->type) &&
                       !std::ranges::contains(text_.words_before(*entry), "static")) {
                add_variable(*entry, description.variables.at(entry->symbol));
            }
        }
    }

    std::string declarations() { return types_.declarations(); }

private:
    void add_kernel(const Entry& kernel, const std::string& name, const std::vector<std::size_t>& sizes) {
        Function launcher{"launch", name, text_.comment_at(kernel.place)};
        Scope names;
        names.claim("launch");
        std::vector<std::size_t> described;
        for (const Entry* parameter : kernel.children) {
            if (parameter->tag == Tag::Parameter) {
                launcher.parameters.push_back({names.fresh(parameter->name.empty() ? "unnamed" : parameter->name),
                                               types_.type_of(*parameter, kernel.name)});
                described.push_back(launcher.parameters.back().type.size);
            }
        }
        if (sizes.size() > most_parameters) {
            throw Error("{}: {} has more than {} parameters. Gather them in a struct.", where(kernel), kernel.name,
                        most_parameters);
        }
        if (described != sizes) {
            throw Error("{}: the parameters of {} take {} bytes on the GPU, and would take {} in C. Use plain structs.",
                        where(kernel), kernel.name, join(sizes, ", "), join(described, ", "));
        }
        add(std::move(launcher), kernel);
    }

    void add_variable(const Entry& variable, bool is_managed) {
        const std::string name = c_name_of(unqualified(variable.symbol));
        const CType type = types_.type_of(variable, "");
        const bool is_array = type.after.starts_with('[');
        // C before C23 does not convert an array of arrays to one of const arrays.
        const CType read_only = count_of(type.after, "[") > 1 ? type : type.constant();
        CType element = type;
        element.after.erase(0, is_array ? element.after.find(']') + 1 : 0);
        for (auto& [action, parameter] :
             {std::pair{"set", Parameter{"value", is_array ? read_only : type.constant().pointer()}},
              {"get", Parameter{"value", is_array ? type : type.pointer()}},
              {"address", Parameter{"address", element.pointer().pointer()}}}) {
            const std::string comment = action == std::string_view("set") ? text_.comment_at(variable.place) : "";
            add({action, formatted("{}_{}", name, action), comment, 0, "", is_managed, {parameter}}, variable);
        }
    }

    void add(Function function, const Entry& entry) {
        function.name = interface_.prefix + "_" + function.name;
        function.source = source_;
        function.symbol = entry.symbol;
        const auto [found, is_new] = seen_.try_emplace(function.name, interface_.functions.size(), &entry);
        if (is_new && scope_.claim(function.name)) {
            interface_.functions.push_back(std::move(function));
            return;
        }
        if (is_new) {
            throw Error("{}: {} would be named {}, which the library uses for something else. Rename it.", where(entry),
                        unqualified(entry.name), function.name);
        }
        const Function& earlier = interface_.functions[found->second.first];
        const Entry& other = *found->second.second;
        const bool is_same_kernel =
            function.is_launcher() && earlier.symbol == function.symbol && where(other) == where(entry);
        if (!is_same_kernel && (earlier.source != source_ || earlier.symbol != function.symbol)) {
            throw Error("{} and {} would both be named {}. Rename one{}.", where(other), where(entry), function.name,
                        function.is_launcher() ? ", or give it a name with CUKILN_INSTANCE" : ", or make it static");
        }
        const auto type_of = [](const Parameter& parameter) { return parameter.type.declare(""); };
        if (!std::ranges::equal(earlier.parameters, function.parameters, {}, type_of, type_of)) {
            throw Error(
                "{}: the types of {} have another layout for sm_{}{}. One header has to fit all, so keep "
                "__CUDA_ARCH__ and other macros out of them.",
                where(entry), unqualified(entry.name), architecture_,
                earlier.source == source_ ? "" : " in " + interface_.sources[source_]);
        }
    }

    Interface& interface_;
    SourceText text_;
    Scope scope_;
    CTypes types_;
    std::map<std::string, std::pair<std::size_t, const Entry*>> seen_;
    std::size_t source_ = 0;
    std::string architecture_;
};

}  // namespace

std::string Function::prototype() const {
    constexpr std::size_t widest = 120;
    Words list = is_launcher() ? Words{"cukiln_launch launch"} : Words{};
    for (const Parameter& parameter : parameters) {
        list.push_back(parameter.type.declare(parameter.name));
    }
    const std::string line = formatted("cukiln_status {}({})", name, join(list, ", "));
    return line.size() < widest ? line : formatted("cukiln_status {}(\n    {})", name, join(list, ",\n    "));
}

bool Function::takes_small_struct() const {
    return is_launcher() && std::ranges::any_of(parameters, [](const Parameter& parameter) {
               return parameter.type.is_record && parameter.type.size <= 16 &&
                      !parameter.type.before.starts_with("cukiln_");
           });
}

Words Interface::exports() const {
    constexpr std::string_view common = "cukiln_gpu_";
    Words names;
    for (const std::string_view word : split(templates::runtime_gpu_h, " (\n")) {
        if (word.starts_with(common) && word != "cukiln_gpu_h") {
            names.push_back(formatted("{}_gpu_{}", prefix, word.substr(common.size())));
        }
    }
    std::ranges::transform(functions, std::back_inserter(names), &Function::name);
    return names;
}

void describe(Interface& interface, std::span<const Description> descriptions, const Words& toolkit_folders) {
    Collector collector(interface, descriptions, toolkit_folders);
    const std::size_t count = interface.architectures.size();
    for (std::size_t at = 0; at < descriptions.size(); ++at) {
        collector.read(descriptions[at], at / count, interface.architectures[at % count]);
    }
    interface.types = collector.declarations();
    if (std::ranges::none_of(interface.functions, &Function::is_launcher)) {
        throw Error(
            "there is no kernel to launch in {}. Kernels that are static are left out, and a template needs an "
            "instance, as in: CUKILN_INSTANCE(sum_float, sum<float>);",
            join(interface.sources, ", "));
    }
}

}  // namespace cukiln::kernels
