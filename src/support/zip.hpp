#pragma once

#include <functional>

#include "support/files.hpp"

namespace cukiln {

/// Writes each file of a zip archive below `folder`, under the name that `rename` gives it. An empty name skips it.
/// A name that would lead out of the folder is an error. Files keep their permission to run.
void unzip(const fs::path& archive, const fs::path& folder, const std::function<std::string(std::string_view)>& rename);

/// Writes a zip archive that holds `folder`, under its own name. Files keep their permission to run.
void zip(const fs::path& folder, const fs::path& archive);

}  // namespace cukiln
