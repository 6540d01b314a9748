#pragma once

#include <format>
#include <string>
#include <string_view>

namespace cukiln {

std::string format_values(std::string_view text, std::format_args values);

/// In place of std::format, which compiles every formatter into each file that calls it.
template <typename... Values>
std::string formatted(std::format_string<Values...> text, Values&&... values) {
    return format_values(text.get(), std::make_format_args(values...));
}

/// The items, with the separator between them.
template <typename Range>
std::string join(const Range& items, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto& item : items) {
        text += formatted("{}{}", before, item);
        before = separator;
    }
    return text;
}

}  // namespace cukiln
