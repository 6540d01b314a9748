#pragma once

#include "plan/command/options.hpp"
#include "support/files.hpp"
#include "toolchain/version.hpp"

namespace cukiln::package {

/// What nvcc says about the toolkit that it belongs to.
struct Toolkit {
    std::string nvcc;
    toolchain::Version version;
    fs::path programs;
    Words include_folders;
    Words library_folders;
    std::string host_compiler = {};  ///< The one that nvcc would start.
};

std::string nvcc_named(const std::string& named, const Environment& environment);

/// `named` is a fetched toolkit's version, a toolkit's folder or an nvcc. If it is empty, the usual search decides.
Toolkit find_toolkit(const std::string& named, const plan::Invocation& invocation, const Environment& environment);

}  // namespace cukiln::package
