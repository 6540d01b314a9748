#include "plan/command/shell_words.hpp"

#include <cctype>

#include "support/files.hpp"
#include "support/os.hpp"

namespace cukiln::plan {
namespace {

class WordList {
public:
    void add(std::string_view text) { (current_ ? *current_ : current_.emplace()) += text; }
    void add(char c) { add(std::string_view(&c, 1)); }
    [[nodiscard]] bool in_word() const { return current_.has_value(); }

    void end_word() {
        if (current_) {
            words_.push_back(std::move(*current_));
            current_.reset();
        }
    }

    Words finish() && {
        end_word();
        return std::move(words_);
    }

private:
    Words words_;
    std::optional<std::string> current_;
};

bool is_in(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// Reads the substitution that `rest` starts with, and removes it.
std::optional<std::string> substitute(std::string_view& rest, const Substitutions& substitutions) {
    if (rest.starts_with('`') || rest.starts_with("${")) {
        const bool is_command = rest[0] == '`';
        const std::size_t end = rest.find(is_command ? '`' : '}', 1);
        if (end == std::string_view::npos) {
            return std::nullopt;
        }
        const std::string_view inside = is_command ? rest.substr(1, end - 1) : rest.substr(2, end - 2);
        rest.remove_prefix(end + 1);
        return is_command ? substitutions.command(inside) : substitutions.variable(inside);
    }
    const auto is_name_part = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
    const std::string_view name(rest.begin() + 1, std::find_if_not(rest.begin() + 1, rest.end(), is_name_part));
    rest.remove_prefix(name.size() + 1);
    return substitutions.variable(name);
}

}  // namespace

std::optional<Words> split_command(std::string_view line, const Substitutions& substitutions) {
    WordList words;
    bool quoted = false;
    while (!line.empty()) {
        const char c = line[0];
        if (c == '$' || c == '`') {
            const std::optional<std::string> text = substitute(line, substitutions);
            if (!text || (!quoted && text->find_first_of(" \t\n*?[") != std::string::npos)) {
                return std::nullopt;
            }
            for (const char part : *text) {
                words.add(part);
            }
            continue;
        }
        line.remove_prefix(1);
        if (c == '"') {
            quoted = !quoted;
            words.add("");
        } else if (c == '\\' && !line.empty() && (!quoted || is_in(line[0], "$`\"\\"))) {
            words.add(line[0]);
            line.remove_prefix(1);
        } else if (!quoted && c == '\'' && line.contains("'")) {
            words.add(line.substr(0, line.find('\'')));
            line.remove_prefix(line.find('\'') + 1);
        } else if (!quoted && is_in(c, " \t")) {
            words.end_word();
        } else if (!quoted && !words.in_word() && (c == '>' || (c == '2' && line.starts_with('>')))) {
            line.remove_prefix(c == '2' ? 1 : 0);
            words.add(c == '2' ? "2>" : ">");
            words.end_word();
        } else if (!quoted && (is_in(c, "\\';|&<>()*?[") || (!words.in_word() && is_in(c, "#~")))) {
            return std::nullopt;
        } else {
            words.add(c);
        }
    }
    return quoted ? std::nullopt : std::optional(std::move(words).finish());
}

std::optional<Words> split_option_text(std::string_view text) {
    WordList words;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\\' && at + 1 < text.size() && (!os::is_windows || text[at + 1] == '"')) {
            words.add(text[++at]);
        } else if (text[at] == '"') {
            quoted = !quoted;
        } else if (!quoted && is_in(text[at], " \t\r\n")) {
            words.end_word();
        } else {
            words.add(text[at]);
        }
    }
    return quoted ? std::nullopt : std::optional(std::move(words).finish());
}

Words folders_in(std::string_view options) {
    Words folders;
    for (const std::string& word : split_option_text(options).value_or(Words{})) {
        std::error_code missing;
        const std::size_t start = starts_with_any(word, {"-I", "-L"}) ? 2
                                  : word.starts_with("/LIBPATH:")     ? word.find(':') + 1
                                                                      : 0;
        const fs::path folder = fs::canonical(word.substr(start), missing);
        if (!missing) {
            folders.push_back(folder.generic_string());
        }
    }
    return folders;
}

}  // namespace cukiln::plan
