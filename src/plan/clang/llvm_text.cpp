#include "plan/clang/llvm_text.hpp"

#include <optional>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::plan {
namespace {

constexpr int vector_size = 16;

/// `list` starts after the opening parenthesis.
std::vector<std::string_view> arguments_in(std::string_view list) {
    std::vector<std::string_view> arguments;
    int depth = 0;
    for (std::size_t at = 0, start = 0; at < list.size() && depth >= 0; ++at) {
        depth += list[at] == '(' ? 1 : list[at] == ')' ? -1 : 0;
        if (depth < 0 || (depth == 0 && list[at] == ',')) {
            arguments.push_back(trim(list.substr(start, at - start)));
            start = at + 1;
        }
    }
    return arguments;
}

/// The type and value of an argument such as `ptr addrspace(3) noundef align 16 %5`, if it is aligned well enough.
std::optional<std::string> aligned_pointer(std::string_view argument) {
    constexpr std::string_view align = " align ";
    std::size_t value = std::string_view::npos;
    for (const std::string_view start : {" %", " @", " getelementptr ", " addrspacecast ", " inttoptr "}) {
        value = std::min(value, argument.find(start));
    }
    const std::size_t alignment = argument.find(align);
    if (value == std::string_view::npos || alignment > value ||
        leading_number(argument.substr(alignment + align.size())) < vector_size) {
        return std::nullopt;
    }
    const std::string_view type =
        argument.starts_with("ptr addrspace(") ? argument.substr(0, argument.find(')') + 1) : "ptr";
    return formatted("{}{}", type, argument.substr(value));
}

}  // namespace

std::string with_vector_copies(std::string_view ir) {
    constexpr std::string_view call = "call void @llvm.memcpy.";
    std::string rewritten;
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = ir.find(call, at + 1)) != std::string_view::npos;) {
        const std::size_t start = ir.rfind('\n', at) + 1;
        const std::string_view line = ir.substr(start, ir.find('\n', at) - start);
        const std::vector<std::string_view> arguments = arguments_in(line.substr(line.find('(') + 1));
        if (!one_of(trim(ir.substr(start, at - start)), {"", "tail"}) || arguments.size() != 4 ||
            !one_of(arguments[2], {"i64 16", "i64 32", "i64 64"}) || arguments[3] != "i1 false") {
            continue;
        }
        const std::optional<std::string> to = aligned_pointer(arguments[0]);
        const std::optional<std::string> from = aligned_pointer(arguments[1]);
        if (to && from) {
            const std::string_view rest = line.substr(std::min(line.find(", !dbg "), line.size()));
            rewritten += ir.substr(copied, start - copied);
            rewritten += formatted(
                "  %copy.{0} = load <{1} x i32>, {2}, align 16{4}\n  store <{1} x i32> %copy.{0}, {3}, align 16{4}", at,
                leading_number(arguments[2].substr(4)) / 4, *from, *to, rest.substr(0, rest.find(',', 1)));
            copied = start + line.size();
        }
    }
    return rewritten += ir.substr(copied);
}

std::string with_renamed_statics(std::string ir) {
    std::vector<std::pair<std::string, std::string>> names;
    for (std::size_t at = 0; (at = ir.find("\n@", at + 1)) != std::string::npos;) {
        const std::string name = ir.substr(at + 1, ir.find(' ', at) - at - 1);
        if (const std::size_t suffix = name.rfind("__static__"); suffix != std::string::npos) {
            names.emplace_back(name.substr(0, suffix), name);
        }
    }
    for (const auto& [old_name, new_name] : names) {
        if (const std::size_t line = ir.find(formatted("\n{} = external ", old_name)); line != std::string::npos) {
            ir.erase(line, ir.find('\n', line + 1) - line);
            for (const char end : {' ', ',', ')', '\n'}) {
                ir = replace_all(ir, formatted("{}{}", old_name, end), formatted("{}{}", new_name, end));
            }
        }
    }
    return ir;
}

}  // namespace cukiln::plan
