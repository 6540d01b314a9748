#include "kernels/c_text.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "templates.hpp"

namespace cukiln::kernels {
namespace {

/// The runtime's files as one text: less the lines by which they include each other.
std::string joined(std::initializer_list<std::string_view> files) {
    std::string text = join(files, "\n");
    for (std::size_t at = 0; (at = text.find("#include \"", at)) != std::string::npos;) {
        text.erase(at, text.find_first_not_of('\n', text.find('\n', at)) - at);
    }
    return text;
}

std::string with_prefix(std::string_view text, const Interface& interface) {
    return replace_all(text, "cukiln_gpu_", interface.prefix + "_gpu_");
}

/// Words are aligned as a fatbin has to be, and compile much sooner than bytes. A long string is too much for MSVC.
std::string words_of(std::string_view image) {
    std::string text;
    for (std::size_t at = 0; at < image.size(); at += sizeof(std::uint64_t)) {
        std::uint64_t word = 0;
        image.copy(reinterpret_cast<char*>(&word), sizeof word, at);
        std::format_to(std::back_inserter(text), "{:#x}u,{}", word, at % 48 == 40 ? "\n" : "");
    }
    return text;
}

std::string definition_of(const Function& function) {
    std::string assignments = function.parameters.empty() ? "    cukiln_arguments[0] = NULL;\n" : "";
    for (std::size_t at = 0; at < function.parameters.size(); ++at) {
        assignments += formatted("    cukiln_arguments[{}] = (void*)&{};\n", at, function.parameters[at].name);
    }
    const std::string with_addresses =
        function.takes_small_struct() ? fill(templates::kernel_with_addresses, {{"NAME", function.name}}) : "";
    return fill(function.is_launcher() ? templates::kernel_launcher : templates::kernel_accessor,
                {{"PROTOTYPE", function.prototype()},
                 {"NAME", function.name},
                 {"NUMBER", std::to_string(function.source)},
                 {"SYMBOL", function.symbol},
                 {"COUNT", std::to_string(std::max<std::size_t>(function.parameters.size(), 1))},
                 {"ASSIGNMENTS", assignments},
                 {"MANAGED", function.is_managed ? "1" : "0"},
                 {"ACTION", function.action},
                 {"ARGUMENT", function.parameters.empty() ? "" : function.parameters[0].name}}) +
           with_addresses;
}

std::string wrappers_for_tcc(const Interface& interface) {
    std::string wrappers;
    for (const Function& function : interface.functions) {
        Words addresses;
        for (const Parameter& parameter : function.parameters) {
            addresses.push_back("&" + parameter.name);
        }
        wrappers += !function.takes_small_struct()
                        ? ""
                        : fill(templates::kernel_for_tcc, {{"NAME", function.name},
                                                           {"PROTOTYPE", function.prototype()},
                                                           {"ADDRESSES", join(addresses, ", ")}});
    }
    return wrappers.empty() ? ""
                            : "/* tcc puts some small structs in other registers than the other compilers do. */\n"
                              "#if defined(__TINYC__) && !defined(_WIN32) && !defined(CUKILN_LIBRARY_SOURCE)\n" +
                                  wrappers + "#endif\n\n";
}

std::string without_comments(std::string_view text) {
    std::string code;
    for (std::size_t at = 0; (at = std::min(text.find("/*"), text.find("//"))) != std::string_view::npos;) {
        code += text.substr(0, at);
        const std::size_t end = text[at + 1] == '*' ? text.find("*/", at + 2) + 2 : text.find('\n', at);
        text.remove_prefix(end > at ? std::min(end, text.size()) : text.size());
    }
    return code.append(text);
}

}  // namespace

std::string header_text(const Interface& interface) {
    std::string functions;
    for (const Function& function : interface.functions) {
        const bool is_last_of_group = function.is_launcher() || function.action == "address";
        functions += formatted("{}{};\n{}", function.comment, function.prototype(), is_last_of_group ? "\n" : "");
    }
    Words sources;
    for (const std::string& source : interface.sources) {
        sources.push_back(fs::path(source).filename().string());
    }
    return fill(templates::kernel_header,
                {{"SOURCES", join(sources, ", ")},
                 {"PREFIX", interface.prefix},
                 {"ARCHITECTURES", formatted("sm_{}", join(interface.architectures, ", sm_"))},
                 {"COMMON_TYPES", std::string(templates::runtime_types_h)},
                 {"TYPES", interface.types},
                 {"FUNCTIONS", functions + wrappers_for_tcc(interface)},
                 {"GPU_CALLS", with_prefix(joined({templates::runtime_gpu_h}), interface)}});
}

std::string source_text(const Interface& interface, const GpuCode& code) {
    std::string modules;
    for (std::size_t at = 0; at < code.images.size(); ++at) {
        if (std::ranges::contains(interface.functions, at, &Function::source)) {
            modules += fill(templates::kernel_module, {{"NUMBER", std::to_string(at)},
                                                       {"WORDS", words_of(code.images[at])},
                                                       {"DRIVER", std::to_string(code.oldest_driver)}});
        }
    }
    std::string functions;
    for (const Function& function : interface.functions) {
        functions += definition_of(function);
    }
    const std::string runtime =
        joined({templates::runtime_system_h, templates::runtime_driver_h, templates::runtime_entry_h,
                templates::runtime_messages_h, templates::runtime_gpu_c, templates::runtime_variables_h});
    return formatted("/* Generated by cukiln. */\n#define CUKILN_LIBRARY_SOURCE\n{}\n{}\n{}{}", header_text(interface),
                     with_prefix(runtime, interface), modules, functions);
}

// cuda.h maps each name to its current version with a macro, and to another for the per-thread default stream:
//   #define cuMemcpyHtoD __CUDA_API_PTDS(cuMemcpyHtoD_v2)
// The older versions that it declares at its end are for NVIDIA's own use.
std::string driver_loader_text(std::string_view cuda_h) {
    constexpr std::string_view mark = "CUDAAPI";
    constexpr std::string_view version = "#define CUDA_VERSION ";
    std::string code = replace_all(without_comments(cuda_h), "\r", "");
    std::map<std::string, std::string> per_thread;
    for (const std::string_view line : split(code, "\n")) {
        if (const Words words = words_in(line); words.size() == 4 && words[2].starts_with("__CUDA_API_PT")) {
            per_thread[words[1]] = words[3] + lower_case(words[2].substr(words[2].rfind('_')));
        }
    }
    if (const std::size_t old = code.find("#if defined(__CUDA_API_VERSION_INTERNAL)\n"); old != std::string::npos) {
        code.erase(old, code.find("\n#endif", code.find("\n#elif", old)) - old);
    }
    std::string forwarders;
    std::set<std::string> names{"cuGetErrorString"};
    for (const std::string_view statement : split(code, ";")) {
        const std::size_t start = statement.rfind(mark);
        const std::size_t open = statement.find('(', start);
        const Words name = open == std::string_view::npos ? Words{} : words_in(statement.substr(start, open - start));
        if (name.size() != 2 || !name[1].starts_with("cu") || !names.insert(name[1]).second) {
            continue;
        }
        const std::string parameters = join(split(statement.substr(open), " \t\n"), " ");
        Words arguments;
        for (const std::string_view parameter : split(parameters, "(,)")) {
            if (const Words words = words_in(parameter); words.size() > 1) {
                arguments.push_back(words.back());
            }
        }
        for (const std::string& symbol : {name[1], per_thread[name[1]]}) {
            forwarders +=
                symbol.empty() ? "" : formatted("FORWARD({}, {}, ({}))\n", symbol, parameters, join(arguments, ", "));
        }
    }
    if (forwarders.empty() || !code.contains(version)) {
        throw Error("the toolkit's cuda.h declares no driver functions. Install the toolkit again.");
    }
    return fill(templates::driver_loader,
                {{"VERSION",
                  std::to_string(leading_number(std::string_view(code).substr(code.find(version) + version.size())))},
                 {"SYSTEM", std::string(templates::runtime_system_h)},
                 {"MESSAGES", joined({templates::runtime_types_h, templates::runtime_messages_h})},
                 {"FORWARDERS", forwarders}});
}

}  // namespace cukiln::kernels
