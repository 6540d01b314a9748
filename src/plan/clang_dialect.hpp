#pragma once

#include <string>
#include <string_view>

namespace cukiln::plan {

/// Rewrites, within their lines, the forms in preprocessed text that nvcc accepts and Clang does not:
/// a bare `%` before a PTX register, a missing comma between `asm` operands, and `__shared__` barriers.
std::string in_clang_dialect(std::string_view text);

}  // namespace cukiln::plan
