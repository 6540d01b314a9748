#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

namespace cukiln {

enum class UserFolder : std::uint8_t { Cache, Data };

/// The folder that CUKILN_CACHE_DIR or CUKILN_HOME names, or else cukiln's own in the place that the system has for
/// such files. Empty if the environment names neither.
fs::path user_folder(UserFolder kind, const Environment& environment);

}  // namespace cukiln
