#pragma once

#include "nvrtc/job.hpp"

namespace cukiln::nvrtc {

/// NVRTC has no standard library. These headers give libcu++'s under the standard's names, and in namespace std.
const NamedTexts& standard_headers();

}  // namespace cukiln::nvrtc
