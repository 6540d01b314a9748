#pragma once

#include "plan/build.hpp"
#include "slice/slicer.hpp"

namespace cukiln::plan {

/// Tells a unit from others: by its name, its options, `content` and at need its path, and not by the architectures.
Digest module_digest(const Plan& plan, const Unit& unit, const slice::Identity& content);

/// Writes and returns the name that makes a source file's private symbols unique in a program. nvcc's may hold its
/// process id. This one comes from that digest.
std::string write_module_id(const Build& build, const Unit& unit, const slice::Identity& content);

/// Only relocatable code has names that must differ from those of all other files, and a path is needed for that only
/// if the file defines nothing for others. Every other id is the same in any checkout.
bool module_id_holds_path(const Plan& plan, const Unit& unit, const slice::Identity& content);

}  // namespace cukiln::plan
