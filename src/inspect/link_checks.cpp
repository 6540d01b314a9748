#include <map>
#include <set>

#include "inspect/findings.hpp"
#include "support/format.hpp"

namespace cukiln::inspect {
namespace {

/// Names each file whose value differs from that of most, or of the first if that is a tie. Files with none are let be.
template <typename Value, typename Describe>
void find_odd_ones(const std::vector<Binary>& binaries, std::vector<Finding>& findings, Value value_of,
                   Describe describe) {
    std::vector<std::pair<const Binary*, std::string>> values;
    std::map<std::string, std::size_t> counts;
    for (const Binary& binary : binaries) {
        if (const std::string value = binary.kind == Binary::Kind::GpuCode ? "" : value_of(binary); !value.empty()) {
            ++counts[values.emplace_back(&binary, value).second];
        }
    }
    const auto usual = std::ranges::max_element(values, {}, [&](const auto& item) { return counts[item.second]; });
    for (const auto& [binary, value] : values) {
        if (value != usual->second) {
            Finding& finding = findings.emplace_back(describe(value, usual->first->name, usual->second));
            finding.file = binary->name;
        }
    }
}

/// MSVC's C++ headers record the runtime. Any object names its library, which is all that C has.
std::string runtime_of(const Binary& binary) {
    for (const std::string& directive : binary.directives) {
        const std::string word = replace_all(lower_case(directive).substr(1), ".lib", "");
        for (const auto& [runtime, library] :
             {std::pair{"MT", "libcmt"}, {"MTd", "libcmtd"}, {"MD", "msvcrt"}, {"MDd", "msvcrtd"}}) {
            if (word == formatted("defaultlib:{}", library) ||
                word.starts_with(formatted("failifmismatch:runtimelibrary={}_", lower_case(runtime)))) {
                return runtime;
            }
        }
    }
    return "";
}

std::string iterator_level_of(const Binary& binary) {
    constexpr std::string_view name = "_ITERATOR_DEBUG_LEVEL=";
    const auto found =
        std::ranges::find_if(binary.directives, [&](const std::string& word) { return word.contains(name); });
    return found == binary.directives.end() ? "" : found->substr(found->find(name) + name.size());
}

/// `scan` for the symbol of a C++ function `scan` outside any namespace, in either scheme. Empty for all else.
std::string_view plain_name_of(std::string_view symbol) {
    if (symbol.starts_with('?')) {
        const std::size_t end = symbol.find('@');
        return end != std::string_view::npos && symbol.substr(end).starts_with("@@Y") ? symbol.substr(1, end - 1) : "";
    }
    const auto size = static_cast<std::size_t>(symbol.starts_with("_Z") ? leading_number(symbol.substr(2)) : 0);
    return size == 0 || size > symbol.size() ? "" : symbol.substr(2 + std::to_string(size).size(), size);
}

void check_symbols(const std::vector<Binary>& binaries, std::vector<Finding>& findings) {
    constexpr std::string_view import_prefix = "__imp_";
    std::map<std::string_view, const Binary*> defined;
    std::map<std::string_view, std::pair<std::string_view, const Binary*>> with_cpp_names;
    for (const Binary& binary : binaries) {
        for (const std::string_view symbol : binary.exports) {
            defined.emplace(symbol, &binary);
            with_cpp_names.emplace(plain_name_of(symbol), std::pair{symbol, &binary});
        }
    }
    for (const Binary& binary : binaries) {
        for (std::string_view symbol : binary.imports) {
            symbol.remove_prefix(symbol.starts_with(import_prefix) && !defined.contains(symbol) ? import_prefix.size()
                                                                                                : 0);
            if (symbol.empty() || defined.contains(symbol)) {
                continue;
            }
            if (symbol.starts_with(register_linked_binary)) {
                findings.push_back(
                    {"device-link", binary.name, "it has relocatable device code, and no device link has taken that in",
                     "Link with `cukiln build` or nvcc, or add the object that `nvcc -dlink` makes. In CMake, set "
                     "CUDA_RESOLVE_DEVICE_SYMBOLS."});
            } else if (const auto cpp = with_cpp_names.find(symbol); cpp != with_cpp_names.end()) {
                findings.push_back({"c++-name", cpp->second.second->name,
                                    formatted("it defines {} under the C++ name {}, and {} calls it by its plain name",
                                              symbol, cpp->second.first, binary.name),
                                    formatted("Declare {} extern \"C\" where it is defined.", symbol)});
            } else if (const auto c = defined.find(plain_name_of(symbol)); c != defined.end() && !c->first.empty()) {
                findings.push_back({"c++-name", binary.name,
                                    formatted("it calls {} by the C++ name {}, and {} defines it under its plain name",
                                              c->first, symbol, c->second->name),
                                    formatted("Declare {} extern \"C\" where it is called.", c->first)});
            }
        }
    }
}

}  // namespace

std::string Finding::text() const { return formatted("{}{}{}.\n  {}\n", file, file.empty() ? "" : ": ", problem, fix); }

std::vector<Finding> check_link(const std::vector<Binary>& binaries) {
    std::vector<Finding> findings;
    find_odd_ones(
        binaries, findings,
        [](const Binary& binary) {
            return formatted("{}-bit {}", binary.bits, binary.is_for_windows() ? "Windows" : "Linux");
        },
        [](const std::string& own, const std::string& other, const std::string& usual) {
            return Finding{"machine", "", formatted("it is for {}, and {} is for {}", own, other, usual),
                           "Build all of them for one system, and for 64 bits, which CUDA needs."};
        });
    find_odd_ones(
        binaries, findings, runtime_of, [](const std::string& own, const std::string& other, const std::string& usual) {
            return Finding{"c-runtime", "", formatted("it was compiled with /{}, and {} with /{}", own, other, usual),
                           formatted("Compile it with /{0}: `-Xcompiler /{0}` for nvcc, `--runtime {0}` for cukiln "
                                     "build. A library from `cukiln kernels` suits every runtime.",
                                     usual)};
        });
    find_odd_ones(
        binaries, findings, iterator_level_of,
        [](const std::string& own, const std::string& other, const std::string& usual) {
            return Finding{
                "iterator-debug-level", "",
                formatted("its _ITERATOR_DEBUG_LEVEL is {}, and that of {} is {}", own, other, usual),
                formatted("Build both for Debug or both for Release, or compile it with -D_ITERATOR_DEBUG_LEVEL={}.",
                          usual)};
        });
    check_symbols(binaries, findings);
    return findings;
}

}  // namespace cukiln::inspect
