#pragma once

#include "package/exports.hpp"
#include "package/workshop.hpp"

namespace cukiln::package {

/// Whether there is a C file or header there that cukiln did not write.
bool is_users_file(const fs::path& path);

/// A DLL's functions with C linkage: those that are marked if any source marks anything, and otherwise all.
std::vector<Export> find_exports(Workshop& workshop);

/// As a product named after the DLL, or with `_exports` added if the user has a header of that name.
void write_export_header(Workshop& workshop, const std::vector<Export>& exports);

}  // namespace cukiln::package
