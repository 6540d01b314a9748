#include "module.hpp"

#include <array>

#include "failure.hpp"
#include "support/format.hpp"

namespace cukiln::runtime {
namespace {

/// `ns::sum<float>` for the symbol of `void ns::sum<float>(float*)`.
std::string name_of(const std::string& symbol) {
    std::string name = replace_all(demangled(symbol), "(anonymous namespace)::", "");
    name.erase(0, name.starts_with("void ") ? 5 : 0);
    int depth = 0;
    const auto parameters = std::ranges::find_if(name, [&](char c) {
        depth += c == '<' ? 1 : c == '>' ? -1 : 0;
        return c == '(' && depth == 0;
    });
    return {name.begin(), parameters};
}

bool is_same_name(std::string_view first, std::string_view second) {
    return replace_all(first, " ", "") == replace_all(second, " ", "");
}

}  // namespace

Code::Code(nvrtc::Image built)
    : image(std::move(built)), cubin(inspect::read_cubin(elf::read(image.cubin).value_or(elf::File{}))) {}

Module::Module(std::shared_ptr<const Code> code)
    : code_(std::move(code)),
      module_{code_->image.ptx.empty() ? code_->image.cubin.data() : code_->image.ptx.c_str(), 0, nullptr} {
    std::map<std::string_view, std::string_view> kinds;
    for (const std::string_view line : split(code_->image.parameter_kinds, "\n")) {
        kinds[line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
    }
    for (const inspect::Kernel& kernel : code_->cubin.kernels) {
        kernels_.push_back(
            {{&module_, kernel.symbol.c_str()}, name_of(kernel.symbol), &kernel.parameter_sizes, kinds[kernel.symbol]});
    }
}

Module::~Module() { cukiln_unload_module(&module_); }

std::string Module::symbol_for(std::string_view name, const Words& instances) const {
    const auto at = static_cast<std::size_t>(std::ranges::find(instances, name) - instances.begin());
    return at < std::min(instances.size(), code_->image.instance_symbols.size()) ? code_->image.instance_symbols[at]
                                                                                 : std::string(name);
}

Module::Kernel& Module::kernel(std::string_view name, const Words& instances) {
    const std::string symbol = symbol_for(name, instances);
    std::vector<Kernel*> found;
    for (Kernel& kernel : kernels_) {
        if (kernel.entry.name == symbol || (symbol == name && is_same_name(kernel.name, name))) {
            found.push_back(&kernel);
        }
    }
    if (found.size() == 1) {
        return *found[0];
    }
    Words names;
    std::ranges::transform(kernels_, std::back_inserter(names), &Kernel::name);
    throw StatusError(CUKILN_NOT_FOUND,
                      !found.empty()
                          ? formatted("several kernels are named {}. Give each a name of its own.", name)
                          : formatted("there is no kernel {}. The program has: {}.{}", name,
                                      names.empty() ? "none" : join(names, ", "),
                                      name.contains("<") ? " Name each instance before the program is compiled." : ""));
}

void Module::locate(std::string_view name, const Words& instances, void** address, std::size_t* bytes) {
    const std::string symbol = symbol_for(name, instances);
    for (const inspect::Variable& variable : code_->cubin.variables) {
        if (variable.symbol == symbol || is_same_name(name_of(variable.symbol), name)) {
            cukiln_entry entry{&module_, variable.symbol.c_str(), nullptr, variable.is_managed ? 1U : 0U};
            std::size_t size = 0;
            require(cukiln_locate_entry(&entry, address, bytes == nullptr ? &size : bytes));
            return;
        }
    }
    throw StatusError(CUKILN_NOT_FOUND,
                      formatted("there is no __device__, __constant__ or __managed__ variable {}.", name));
}

void Module::Kernel::launch(const cukiln_launch& how, std::span<const cukiln_argument> arguments) {
    if (arguments.size() != sizes->size()) {
        throw StatusError(CUKILN_WRONG_ARGUMENTS,
                          formatted("{} takes {} arguments, and was given {}.", name, sizes->size(), arguments.size()));
    }
    std::array<void*, 32> few;
    std::vector<void*> many(arguments.size() > few.size() ? arguments.size() : 0);
    void** const values = many.empty() ? few.data() : many.data();
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const cukiln_argument& argument = arguments[at];
        const char kind = at < kinds.size() ? kinds[at] : '?';
        if (argument.value == nullptr || argument.size != (*sizes)[at]) {
            throw StatusError(CUKILN_WRONG_ARGUMENTS,
                              formatted("argument {} of {} has {} bytes, and its parameter has {}.", at + 1, name,
                                        argument.value == nullptr ? 0 : argument.size, (*sizes)[at]));
        }
        if (argument.kind != 0 && kind != '?' && argument.kind != kind) {
            throw StatusError(CUKILN_WRONG_ARGUMENTS,
                              formatted("argument {} of {} is {}a floating-point number, and its parameter is{}.",
                                        at + 1, name, kind == 'f' ? "not " : "", kind == 'f' ? "" : " not"));
        }
        values[at] = const_cast<void*>(argument.value);
    }
    require(cukiln_launch_entry(&entry, &how, values));
}

}  // namespace cukiln::runtime
