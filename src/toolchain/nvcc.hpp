#pragma once

#include "support/process.hpp"

namespace cukiln::toolchain {

/// The real nvcc: `named` if that is a path, else the first in CUKILN_NVCC, PATH, CUDA_HOME, CUDA_PATH and
/// /usr/local/cuda, else the newest that was fetched. A link named nvcc that leads back to cukiln is passed over.
std::string find_nvcc(const std::string& named, const Environment& environment);

}  // namespace cukiln::toolchain
