#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

namespace cukiln::toolchain {

/// Where fetched toolkits and the overlay are kept: CUKILN_HOME, or `cukiln` in the user's data folder.
fs::path home_folder(const Environment& environment);
bool has_home_folder(const Environment& environment);

/// The folder above the running program's own, which has libcukiln's include/ and lib/.
fs::path own_prefix();
fs::path libcukiln_folder(bool for_windows);

/// The headers under `overlay/` in cukiln's source. They are written out if they are missing or damaged.
fs::path overlay_folder(const Environment& environment);

}  // namespace cukiln::toolchain
