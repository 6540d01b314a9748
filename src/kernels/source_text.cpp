#include "kernels/source_text.hpp"

#include <sstream>

#include "slice/scanner.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace cukiln::kernels {
namespace {

std::size_t comment_start(std::string_view line) { return std::min(line.find("//"), line.find("/*")); }

std::string_view code_of(std::string_view line) { return trim(line.substr(0, comment_start(line))); }

/// Less its comment marks, and with nothing left that could end a C comment, open one or join two lines.
std::string prose_of(std::string_view line) {
    line = trim(line);
    line.remove_suffix(line.ends_with("*/") ? 2 : 0);
    line.remove_prefix(std::min(line.find_first_not_of("/*!<"), line.size()));
    line.remove_prefix(line.starts_with(' ') ? 1 : 0);
    std::string prose(line.substr(0, line.find_last_not_of(" \t\\") + 1));
    for (const auto& [from, to] : {std::pair{"*/", "* /"}, {"/*", "/ *"}, {"??", "? ?"}, {"??", "? ?"}}) {
        prose = replace_all(prose, from, to);
    }
    return prose;
}

/// `end` is the index of the line below them.
Words comment_lines_above(const Words& lines, std::size_t end) {
    std::size_t first = end;
    if (end > 0 && trim(lines[end - 1]).ends_with("*/")) {
        first = end - 1;
        while (first > 0 && !lines[first].contains("/*")) {
            --first;
        }
        first = trim(lines[first]).starts_with("/*") ? first : end;
    } else {
        while (first > 0 && trim(lines[first - 1]).starts_with("//")) {
            --first;
        }
    }
    return {lines.begin() + static_cast<std::ptrdiff_t>(first), lines.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// Such as `template <class T>`, or `__global__ void`.
bool continues_below(std::string_view line) {
    const std::string_view code = code_of(line);
    return !code.empty() && !code.starts_with('#') && !trim(line).ends_with("*/") &&
           !std::string_view(";{}:,").contains(code.substr(code.size() - 1));
}

}  // namespace

Words words_in(std::string_view text) {
    Words names;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (const std::size_t end = slice::skip_name(text, at); end > at) {
            names.emplace_back(text.substr(at, end - at));
            at = end;
        }
    }
    return names;
}

const Words& SourceText::lines_of(const std::string& file) {
    const auto [found, is_new] = files_.try_emplace(file);
    std::istringstream text(is_new ? std::string(without_bom(try_read_file(file).value_or(""))) : "");
    for (std::string line; std::getline(text, line);) {
        found->second.push_back(line);
    }
    return found->second;
}

std::string SourceText::comment_at(const Place& place, std::string_view indent) {
    const Words& lines = lines_of(place.file);
    if (place.line == 0 || place.line > lines.size()) {
        return "";
    }
    std::size_t top = place.line - 1;
    while (top > 0 && continues_below(lines[top - 1])) {
        --top;
    }
    Words comment = comment_lines_above(lines, top);
    const std::string& own = lines[place.line - 1];
    if (comment.empty() && comment_start(own) != std::string::npos && !code_of(own).ends_with('{') &&
        (own.substr(comment_start(own), 2) == "//" || trim(own).ends_with("*/"))) {
        comment = {own.substr(comment_start(own))};
    }
    std::ranges::transform(comment, comment.begin(), prose_of);
    const std::string prose(trim(join(comment, "\n")));
    const std::string body = replace_all(replace_all(prose, "\n", formatted("\n{} * ", indent)), " \n", "\n");
    return prose.empty() ? "" : formatted("{}/** {} */\n", indent, body);
}

Place SourceText::find(std::string_view name, Place start) {
    const Words& lines = lines_of(start.file);
    for (; start.line > 0 && start.line <= lines.size(); ++start.line) {
        if (std::ranges::contains(words_in(code_of(lines[start.line - 1])), name)) {
            return start;
        }
    }
    return {};
}

Words SourceText::words_before(const Entry& entry) {
    const Words& lines = lines_of(entry.place.file);
    const bool has_line = entry.place.line > 0 && entry.place.line <= lines.size();
    for (const std::string_view part :
         split(has_line ? code_of(lines[entry.place.line - 1]) : "", entry.tag == Tag::Parameter ? "(,){;" : "{;}")) {
        Words words = words_in(part);
        if (const auto name = std::ranges::find(words, unqualified(entry.name)); name != words.end()) {
            words.erase(entry.tag == Tag::Typedef ? words.end() : name, words.end());
            return words;
        }
    }
    return {};
}

}  // namespace cukiln::kernels
