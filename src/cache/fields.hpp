#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::cache {

/// What an entry holds: byte strings, in an order that its writer and reader agree on.
using Fields = std::vector<std::string>;

/// Each field as its length in 8 little-endian bytes, then its bytes.
std::string pack(std::span<const std::string> fields);
std::optional<Fields> unpack(std::string_view bytes);

}  // namespace cukiln::cache
