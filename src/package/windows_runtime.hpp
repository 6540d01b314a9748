#pragma once

#include "package/toolkit.hpp"

namespace cukiln::package {

/// NVIDIA's Windows DLLs, with import libraries that need no C runtime and that every linker reads.
struct WindowsRuntime {
    fs::path import_libraries;
    fs::path headers;
    std::vector<fs::path> dlls;
};

/// For the toolkit's version, with each of NVIDIA's libraries that the command names with -l. Fetches what is missing.
WindowsRuntime windows_runtime(const Toolkit& toolkit, const plan::Invocation& invocation,
                               const Environment& environment);

/// The part of the toolkit that has a library, or nothing if the library is not NVIDIA's.
std::string part_with(std::string_view library);
/// Fetches those that are not there yet, and the runtime.
void fetch_windows_parts(const toolchain::Version& version, Words missing, const Environment& environment);

void write_import_library(const fs::path& library, const std::string& dll, const Words& names,
                          const std::string& lld_link, const Environment& environment);

/// The DLLs that a program or DLL names, and those that they name in turn.
std::vector<fs::path> dlls_needed_by(std::string_view image, const WindowsRuntime& runtime);

}  // namespace cukiln::package
