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

/// The DLLs that a program or DLL names, and those that they name in turn.
std::vector<fs::path> dlls_needed_by(std::string_view image, const WindowsRuntime& runtime);

}  // namespace cukiln::package
