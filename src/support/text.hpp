#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln {

using Words = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, word) != choices.end();
}

inline bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// 0 if the text does not start with a digit.
int leading_number(std::string_view text);

/// Of ASCII letters.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// The non-empty runs between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::size_t count_of(std::string_view text, std::string_view part);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The words as one line that a POSIX shell reads back as the same words.
std::string shell_line(const Words& words);

}  // namespace cukiln
