#include "support/text.hpp"

#include <cxxabi.h>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <memory>

namespace cukiln {

std::vector<const char*> c_strings(const Words& words) {
    std::vector<const char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), &std::string::c_str);
    return pointers;
}

int leading_number(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

std::string demangled(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> text(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
    return text ? text.get() : symbol;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return lower;
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    return upper;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t found =
            separators.size() == 1 ? text.find(separators[0], at) : text.find_first_of(separators, at);
        const std::size_t end = std::min(found, text.size());
        if (end > at) {
            parts.push_back(text.substr(at, end - at));
        }
        at = end + 1;
    }
    return parts;
}

std::size_t count_of(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) {
        ++count;
    }
    return count;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string fill(std::string_view text, std::initializer_list<std::pair<std::string_view, std::string>> values) {
    std::string result;
    for (std::size_t at = 0; (at = text.find('@')) != std::string_view::npos;) {
        const std::string_view name = text.substr(at + 1, text.find('@', at + 1) - at - 1);
        const auto* value = std::ranges::find(values, name, [](const auto& item) { return item.first; });
        result.append(text.substr(0, at)).append(value == values.end() ? "@" : value->second);
        text.remove_prefix(std::min(text.size(), at + 1 + (value == values.end() ? 0 : name.size() + 1)));
    }
    return result.append(text);
}

std::string shell_line(const Words& words) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "" : " ";
        const bool is_plain = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
        line += is_plain ? word : "'" + replace_all(word, "'", R"('\'')") + "'";
    }
    return line;
}

}  // namespace cukiln
