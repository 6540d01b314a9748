#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln {

using Words = std::vector<std::string>;

inline bool one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::ranges::contains(choices, word);
}

inline bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// Less the byte order mark that some editors start UTF-8 with.
inline std::string_view without_bom(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

inline void append(Words& words, const Words& more) { words.append_range(more); }

/// For a C function. It ends in a null pointer, and is valid while the words are.
std::vector<const char*> c_strings(const Words& words);

/// 0 if the text does not start with a digit.
int leading_number(std::string_view text);

/// A C++ symbol as it is declared. Any other text comes back as it is.
std::string demangled(const std::string& symbol);

/// Of ASCII letters.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

std::string_view trim(std::string_view text);

/// The non-empty runs between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::size_t count_of(std::string_view text, std::string_view part);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// A template's text with each `@NAME@` replaced. The values are not searched for further names.
std::string fill(std::string_view text, std::initializer_list<std::pair<std::string_view, std::string>> values);

/// The words as one line that a POSIX shell reads back as the same words.
std::string shell_line(const Words& words);

}  // namespace cukiln
