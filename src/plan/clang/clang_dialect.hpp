#pragma once

#include <string>
#include <string_view>

namespace cukiln::plan {

/// Rewrites, within their lines, the forms in preprocessed text that nvcc accepts and Clang does not:
/// a bare `%` before a PTX register, a missing comma between `asm` operands, and `__shared__` barriers.
/// It widens the pointer operands in the half-precision headers. For the device it also gives cast pointers the
/// alignment that nvcc assumes.
std::string in_clang_dialect(std::string_view text, bool for_device);

}  // namespace cukiln::plan
