#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

/// What NVIDIA's licence lets an application carry: Attachment A of the CUDA Toolkit EULA, as of CUDA 13.5.
namespace cukiln::bundle {

/// By a library's file name.
bool is_redistributable(std::string_view library);

/// The headers below `include` that may ship, CCCL's included, by their paths from there.
std::vector<fs::path> redistributable_headers(const fs::path& include);

/// The toolkit's licence files, each text once, by the names to give them.
std::vector<std::pair<std::string, fs::path>> licence_files(const fs::path& toolkit);

}  // namespace cukiln::bundle
