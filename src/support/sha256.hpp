#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

namespace cukiln {

using Sha256 = std::array<std::uint8_t, 32>;

/// Of all the blocks that `next_block` gives, up to the first empty one.
Sha256 sha256_of(const std::function<std::string_view()>& next_block);

}  // namespace cukiln
