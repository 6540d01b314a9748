#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cukiln::slice {

/// A line such as `# 12 "file.h" 1 3`, by which preprocessed text says where it came from.
struct Marker {
    unsigned line = 0;
    std::string_view quoted_file;
    bool enters = false;
    bool returns = false;
    bool system = false;
    bool extern_c = false;

    [[nodiscard]] std::string file() const;
};

std::optional<Marker> parse_marker(std::string_view directive);

/// The text with no marker entering or leaving a file. Clang insists that those pair up, which in a slice they do not.
std::string without_nesting(std::string text);

}  // namespace cukiln::slice
