#pragma once

#include "support/files.hpp"
#include "support/hash.hpp"
#include "toolchain/version.hpp"

namespace cukiln::nvrtc {

/// NVRTC and what goes with it, in a toolkit or a bundle.
struct Installation {
    fs::path library;
    fs::path builtins;
    fs::path linker;  ///< nvJitLink. Empty if it is not there.
    fs::path packer;  ///< nvFatbin, likewise.
    Words include_folders;
    toolchain::Version version;
};

/// Below a bundle's folder.
inline constexpr std::string_view bundle_manifest = "cukiln-data/bundle.txt";
inline constexpr std::string_view bundle_headers = "cukiln-data/include";

/// The folders in which toolkits of any kind, and bundles, keep shared libraries or DLLs.
std::vector<fs::path> library_folders(const fs::path& root);

/// The first library there whose name is `stem` with its system's prefix, version and ending. Empty if there is none.
fs::path find_library(const fs::path& root, std::string_view stem, bool is_windows);

std::optional<Installation> installation_in(const fs::path& root, bool is_windows);

/// Tells releases apart without loading NVRTC, and stays the same when the files are copied into a bundle.
Digest identity_of(const Installation& installation);

/// `cublasLt` for libcublasLt.so.13 and for cublasLt64_13.dll.
std::string stem_of(std::string_view library);

}  // namespace cukiln::nvrtc
