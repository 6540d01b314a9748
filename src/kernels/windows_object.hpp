#pragma once

#include "kernels/c_text.hpp"

namespace cukiln::kernels {

/// The whole library as a COFF object, made with no compiler. It needs four functions of kernel32 and nothing else.
std::string windows_object(const Interface& interface, const GpuCode& code);

}  // namespace cukiln::kernels
