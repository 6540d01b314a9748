#pragma once

#include "bundle/contents.hpp"

namespace cukiln::bundle {

/// Makes a folder, a .zip or a .tar.gz, and returns what to tell the user. If it throws, an earlier one is as it was.
std::string write_bundle(const Contents& contents, fs::path output, const Environment& environment);

}  // namespace cukiln::bundle
