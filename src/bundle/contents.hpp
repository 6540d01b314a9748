#pragma once

#include <map>
#include <set>

#include "package/toolkit.hpp"

namespace cukiln::bundle {

struct Item {
    fs::path source;
    bool needs_search_path = false;  ///< A Linux program or library of the user's, which has to find the others.
};

/// What an application needs, and where each piece is now.
struct Contents {
    bool is_for_windows = false;
    std::map<fs::path, Item> files;  ///< By their paths in the bundle.
    std::set<std::string> system_libraries;
    Words notes;
    int cuda_major = 0;
    int oldest_gpu = 0;  ///< 0 if nothing says.
    toolchain::Version glibc;
};

/// `extras` are files and folders of the user's, which go beside the application. A missing library is an error.
Contents gather(const fs::path& application, const Words& extras, const package::Toolkit& toolkit,
                const Environment& environment);

/// Reads the programs and libraries in `folder` afresh, and throws if one of them would not find what it needs.
void check_complete(const fs::path& folder, const Contents& contents);

}  // namespace cukiln::bundle
