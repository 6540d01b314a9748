// A backslash is an ordinary character, except in a run that ends at a quote: there each pair stands for one
// backslash, and an odd one left over makes the quote ordinary.

#include "support/command_line.hpp"

namespace cukiln {

std::string windows_line(const Words& words) {
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "" : " ";
        if (!word.empty() && word.find_first_of(" \t\r\n\v\"") == std::string::npos) {
            line += word;
            continue;
        }
        line += '"';
        std::size_t backslashes = 0;
        for (const char c : word) {
            line.append(c == '"' ? backslashes + 1 : 0, '\\').push_back(c);
            backslashes = c == '\\' ? backslashes + 1 : 0;
        }
        line.append(backslashes, '\\').push_back('"');
    }
    return line;
}

Words split_windows_line(std::string_view line) {
    constexpr std::string_view blanks = " \t\r\n";
    Words words;
    for (std::size_t at = 0; (at = line.find_first_not_of(blanks, at)) != std::string_view::npos;) {
        std::string& word = words.emplace_back();
        std::size_t backslashes = 0;
        for (bool quoted = false; at < line.size() && (quoted || !blanks.contains(line.substr(at, 1))); ++at) {
            const char c = line[at];
            word.erase(word.size() - (c == '"' ? (backslashes + 1) / 2 : 0));
            if (c != '"' || backslashes % 2 == 1) {
                word += c;
            } else if (quoted && line.substr(at).starts_with("\"\"")) {
                word += line[++at];
            } else {
                quoted = !quoted;
            }
            backslashes = c == '\\' ? backslashes + 1 : 0;
        }
    }
    return words;
}

}  // namespace cukiln
