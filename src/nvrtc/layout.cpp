#include "nvrtc/layout.hpp"

#include "support/bytes.hpp"
#include "support/format.hpp"

namespace cukiln::nvrtc {
namespace {

bool configures_toolkit(std::string_view macro) {
    return macro == "NDEBUG" || starts_with_any(macro, {"_", "CCCL_", "CUB_", "CUDA_", "CURAND_", "THRUST_",
                                                        "LIBCUDACXX_", "NV_", "QUALIFIERS"});
}

std::string_view after_blanks_and_comments(std::string_view text) {
    for (;;) {
        text = from(text, text.find_first_not_of(" \t\r\n"));
        const std::size_t end = text.starts_with("/*") ? text.find("*/", 2) : text.find('\n');
        const bool is_continued = text.starts_with("//") && trim(text.substr(0, end)).ends_with('\\');
        if (!starts_with_any(text, {"/*", "//"}) || end == std::string_view::npos || is_continued) {
            return text;
        }
        text.remove_prefix(end + (text[1] == '*' ? 2 : 1));
    }
}

std::size_t head_size(const Job& job) {
    constexpr std::string_view directive = "#include";
    std::string_view rest = job.text;
    for (std::string_view next = after_blanks_and_comments(rest); next.starts_with(directive) && next.contains("\n");
         next = after_blanks_and_comments(rest)) {
        const std::string_view line = next.substr(0, next.find('\n') + 1);
        const std::string_view operand = trim(line.substr(directive.size(), line.find("//") - directive.size()));
        if (operand.size() < 3 || !(operand.ends_with('>') || operand.ends_with('"')) || trim(line).ends_with('\\') ||
            line.contains("/*") || is_users_header(job, operand.substr(1, operand.size() - 2), operand[0] == '"')) {
            break;
        }
        rest = next.substr(line.size());
    }
    return job.text.size() - rest.size();
}

}  // namespace

Layout lay_out(const Job& job) {
    const std::size_t size = head_size(job);
    Layout layout{job.text.substr(0, size), "", {}, size > 0};
    for (const auto& [name, value] : job.defines) {
        if (configures_toolkit(name)) {
            layout.options.push_back(formatted("-D{}={}", name, value));
        } else {
            layout.rest += formatted("#define {} {}\n", name, value);
        }
    }
    layout.rest += formatted("#line {}\n{}", count_of(layout.head, "\n") + 1, std::string_view(job.text).substr(size));
    return layout;
}

}  // namespace cukiln::nvrtc
