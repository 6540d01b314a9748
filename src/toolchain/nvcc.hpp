#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

namespace cukiln::toolchain {

/// The real nvcc: `named` if that is a path, else the first in CUKILN_NVCC, PATH, CUDA_HOME, CUDA_PATH and
/// /usr/local/cuda, else the newest that was fetched. A link or script that leads back to cukiln is passed over.
std::string find_nvcc(const std::string& named, const Environment& environment);

/// Whether this nvcc is a script that starts NVIDIA's.
bool is_script(const std::string& nvcc);

/// `environment`, with a mark by which a cukiln that `nvcc` starts knows to pass over it.
Environment for_starting(const std::string& nvcc, Environment environment);
/// Whether this process has that mark: another cukiln meant to start the real nvcc.
bool stands_in_for_nvcc(const Environment& environment);

/// Each toolkit that the same search meets, in its order.
std::vector<fs::path> toolkit_folders(const Environment& environment);

}  // namespace cukiln::toolchain
