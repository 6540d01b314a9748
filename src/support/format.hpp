#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace cukiln {

std::string format_values(fmt::string_view text, fmt::format_args values);

/// In place of fmt::format, which compiles all of fmt into each file that calls it and so doubles the build's time.
template <typename... Values>
std::string formatted(fmt::format_string<Values...> text, Values&&... values) {
    return format_values(text, fmt::make_format_args(values...));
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
