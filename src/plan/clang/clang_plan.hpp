#pragma once

#include "plan/command/units.hpp"

namespace cukiln::plan {

/// Turns nvcc's plan into the Clang engine's, so that nvcc still settles what its options mean. Clang takes the place
/// of the preprocessor, cicc and the host compiler. cudafe++ has no counterpart, and ptxas and fatbinary stay.
void retarget_to_clang(Plan& plan, std::vector<Unit>& units, const Invocation& invocation,
                       const Environment& environment);

}  // namespace cukiln::plan
