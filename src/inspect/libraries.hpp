#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

/// Where shared libraries and DLLs come from.
namespace cukiln::inspect {

bool is_part_of_driver(std::string_view library);
bool is_part_of_windows(std::string_view dll);

/// Where Linux keeps the libraries that it comes with.
std::vector<fs::path> system_folders();
bool is_in_system_folder(const fs::path& library);
/// Where the loader looks before the system's folders: beside a Windows program, or in `rpath` and LD_LIBRARY_PATH.
std::vector<fs::path> own_search_folders(const fs::path& file, const Words& rpath, bool is_for_windows,
                                         const Environment& environment);
/// Where MinGW keeps the DLLs of its runtimes.
std::vector<fs::path> mingw_folders(const Environment& environment);

/// Empty if it is not there. Windows ignores letter case, so a program may spell a DLL's name in any.
fs::path file_in(const fs::path& folder, const std::string& name, bool is_for_windows);

/// The names of DLLs, or of shared libraries with a version, that are strings in a binary.
Words libraries_named_in(std::string_view bytes, bool is_for_windows);

}  // namespace cukiln::inspect
