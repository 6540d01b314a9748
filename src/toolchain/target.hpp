#pragma once

#include <cstdint>
#include <string_view>

namespace cukiln::toolchain {

enum class Target : std::uint8_t { Linux, MinGW, Msvc };

Target parse_target(std::string_view name);
std::string_view name_of(Target target);
inline bool is_windows(Target target) { return target != Target::Linux; }

}  // namespace cukiln::toolchain
