#include "toolchain/target.hpp"

#include <algorithm>
#include <array>

#include "support/error.hpp"

namespace cukiln::toolchain {
namespace {

constexpr auto names =
    std::to_array<std::string_view>({"x86_64-linux-gnu", "x86_64-windows-gnu", "x86_64-windows-msvc"});

}  // namespace

Target parse_target(std::string_view name) {
    const auto* found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw Error("unknown target '{}'. The targets are {}.", name, join(names, ", "));
    }
    return static_cast<Target>(found - names.begin());
}

std::string_view name_of(Target target) { return names.at(static_cast<std::size_t>(target)); }

}  // namespace cukiln::toolchain
