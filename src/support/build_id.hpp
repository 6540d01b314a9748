#pragma once

#include <string_view>

namespace cukiln {

std::string_view version();

/// A hash of cukiln's own source. It is part of every cache key, so no entry outlives the logic that made it.
std::string_view build_id();

}  // namespace cukiln
