#include "plan/back_end/stubs.hpp"

#include "support/format.hpp"
#include "templates.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view register_kernel = "__cudaRegisterEntry(";

}  // namespace

std::optional<std::string> with_pieces(std::string stubs, const Pieces& pieces) {
    constexpr std::string_view constructor = "static void __sti____cudaRegisterAll(void)";
    constexpr std::string_view register_first = "__cudaRegisterBinary(__nv_cudaEntityRegisterCallback);";
    // A call reads `__cudaRegisterEntry(handle, address, name, (limit));`.
    Words cases(pieces.modules.size());
    std::string rest;
    std::size_t copied = 0;
    std::size_t moved = 0;
    for (std::size_t at = 0; (at = stubs.find(register_kernel, at + 1)) != std::string::npos;) {
        const std::string_view call = std::string_view(stubs).substr(at, stubs.find(';', at) + 1 - at);
        const std::vector<std::string_view> arguments = split(call, ",");
        const auto piece = arguments.size() < 4
                               ? pieces.piece_of.end()
                               : pieces.piece_of.find(std::string(trim(arguments[arguments.size() - 2])));
        if (piece != pieces.piece_of.end()) {
            cases[piece->second] += formatted("{}handle{}\n", register_kernel, call.substr(arguments[0].size()));
            rest.append(stubs, copied, at - copied);
            copied = at + call.size();
            ++moved;
        }
    }
    stubs = rest.append(stubs, copied);
    const std::size_t call = stubs.rfind(register_first);
    const std::size_t definition = stubs.rfind(constructor, call);
    if (moved != pieces.piece_of.size() || call == std::string::npos || definition == std::string::npos) {
        return std::nullopt;
    }
    std::string switch_body;
    for (std::size_t piece = 1; piece < cases.size(); ++piece) {
        switch_body += formatted("case {}:\n{}break;\n", piece, cases[piece]);
    }
    const std::string code = replace_all(templates::register_pieces, "@COUNT@", std::to_string(cases.size()));
    return stubs.insert(call + register_first.size(), " __cukiln_register_pieces();")
        .insert(definition, replace_all(code, "@CASES@", switch_body));
}

std::string made_cheap(const std::string& stubs) {
    constexpr std::size_t fewest_kernels = 16;
    constexpr std::string_view last_include = ".fatbin.c\"\n";
    const std::size_t include = stubs.find(last_include);
    if (count_of(stubs, register_kernel) < fewest_kernels || include == std::string::npos) {
        return stubs;
    }
    const std::size_t body = include + last_include.size();
    return stubs.substr(0, body) + replace_all(templates::cheap_stubs, "@STUBS@", std::string_view(stubs).substr(body));
}

std::string no_stubs() { return std::string(templates::no_stubs); }

}  // namespace cukiln::plan
