#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

/// Tells a unit from others: by its path, its options and `content`, and not by the architectures.
Digest module_digest(const Plan& plan, const Unit& unit, const Digest& content);

/// Writes and returns the name that makes a source file's private symbols unique in a program. nvcc's may hold its
/// process id. This one comes from that digest.
std::string write_module_id(const Build& build, const Unit& unit, const Digest& content);

}  // namespace cukiln::plan
