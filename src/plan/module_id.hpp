#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

/// Writes and returns the name that makes a source file's private symbols unique in a program. nvcc's may hold its
/// process id. This one comes from the file's path, its options and `content`, and not from the architectures.
std::string write_module_id(const Build& build, const Unit& unit, const Digest& content);

}  // namespace cukiln::plan
