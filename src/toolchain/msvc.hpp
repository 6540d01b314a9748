#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

/// Finds Microsoft's compiler on Windows, for users who are not in a developer prompt.
namespace cukiln::toolchain {

struct Msvc {
    fs::path compiler;
    /// The environment, with the PATH, INCLUDE and LIB that the compiler needs. Nothing if there is no Windows SDK in
    /// the usual places.
    std::optional<Environment> environment;
};

/// The newest x64 toolset under `root`. If that is empty, the newest that vswhere or the standard folders show.
std::optional<Msvc> find_msvc(const std::string& root, const Environment& environment);

}  // namespace cukiln::toolchain
