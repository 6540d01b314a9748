#pragma once

#include "kernels/request.hpp"

namespace cukiln::kernels {

/// Writes the library and its header, and prints the compiler's messages. If it throws, earlier outputs are as they
/// were.
void build_library(const Request& request, const Environment& environment);

}  // namespace cukiln::kernels
