#pragma once

#include "package/request.hpp"

namespace cukiln::package {

/// Compiles and links, and prints the tools' messages. If it throws, earlier outputs are as they were.
void build(const Request& request, const Environment& environment);

}  // namespace cukiln::package
