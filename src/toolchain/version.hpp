#pragma once

#include <vector>

#include "support/format.hpp"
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

inline std::string text_of(const Version& version) { return join(version, "."); }

/// The newest PTX that a toolkit writes, and that a driver for it reads. CUDA 12.6 brought none.
inline Version newest_ptx(const Version& cuda) {
    return {cuda.at(0) - 4, cuda.at(1) - (cuda[0] == 12 && cuda[1] >= 6 ? 1 : 0)};
}

/// Whether it is spelled as `90`, `90a` and `100f` are.
inline bool is_architecture(std::string_view name) {
    const std::string number = std::to_string(leading_number(name));
    return one_of(name, {number, number + "a", number + "f"});
}

inline bool starts_with(const Version& version, const Version& prefix) {
    return std::ranges::mismatch(prefix, version).in1 == prefix.end();
}

}  // namespace cukiln::toolchain
