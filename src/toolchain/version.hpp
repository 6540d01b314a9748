#pragma once

#include <fmt/ranges.h>

#include <vector>

#include "support/text.hpp"

namespace cukiln::toolchain {

/// Numbers that compare as a release's do.
using Version = std::vector<int>;

/// Reads the leading numbers of a text such as `13.0.88.post1`.
inline Version parse_version(std::string_view text) {
    Version version;
    for (const std::string_view part : split(text, ".")) {
        if (!is_digit(part[0])) {
            break;
        }
        version.push_back(leading_number(part));
        if (!std::ranges::all_of(part, is_digit)) {
            break;
        }
    }
    return version;
}

inline std::string text_of(const Version& version) { return fmt::format("{}", fmt::join(version, ".")); }

inline bool starts_with(const Version& version, const Version& prefix) {
    return std::ranges::mismatch(prefix, version).in1 == prefix.end();
}

}  // namespace cukiln::toolchain
