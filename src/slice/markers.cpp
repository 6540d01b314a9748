#include "slice/markers.hpp"

#include <charconv>

#include "slice/scanner.hpp"
#include "support/text.hpp"

namespace cukiln::slice {

std::string Marker::file() const {
    const std::string_view text = quoted_file.substr(1, quoted_file.size() - 2);
    std::string name;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\\' || at + 1 == text.size()) {
            name += text[at];
        } else if (is_digit(text[++at])) {
            unsigned byte = 0;
            const std::string_view digits = text.substr(at, 3);
            std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8);
            name += static_cast<char>(byte);
            at += digits.size() - 1;
        } else {
            name += text[at] == 'n' ? '\n' : text[at] == 't' ? '\t' : text[at];
        }
    }
    return name;
}

std::optional<Marker> parse_marker(std::string_view directive) {
    const std::size_t open = directive.find('"');
    const std::size_t close = directive.rfind('"');
    if (!is_marker(directive) || open == close) {
        return std::nullopt;
    }
    Marker marker;
    std::from_chars(directive.data() + 2, directive.data() + open, marker.line);
    marker.quoted_file = directive.substr(open, close + 1 - open);
    for (const char flag : directive.substr(close + 1)) {
        marker.enters |= flag == '1';
        marker.returns |= flag == '2';
        marker.system |= flag == '3';
        marker.extern_c |= flag == '4';
    }
    return marker;
}

std::string without_nesting(std::string text) {
    for (std::size_t at = 0; (at = text.find("\n# ", at)) != std::string::npos;) {
        ++at;
        const std::optional<Marker> marker = parse_marker(std::string_view(text).substr(at, text.find('\n', at) - at));
        if (marker && (marker->enters || marker->returns)) {
            const auto name_end =
                static_cast<std::size_t>(marker->quoted_file.data() - text.data()) + marker->quoted_file.size();
            text[name_end + 1] = ' ';
        }
    }
    return text;
}

}  // namespace cukiln::slice
