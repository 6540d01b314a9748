#pragma once

#include "package/toolkit.hpp"

namespace cukiln::package {

/// The architectures that a list such as `80,sm_90a,native` or `all-major` stands for, oldest first: `80`, `90a`.
Words architectures_in(std::string_view list, const Toolkit& toolkit, const Environment& environment);
/// nvcc's options for machine code for each, and PTX for the newest.
Words options_for(const Words& architectures);
/// The same for a list, which keeps nvcc's own meaning if it is `all` or `all-major`.
Words architecture_options(std::string_view list, const Toolkit& toolkit, const Environment& environment);

/// Checks the values of -arch, -code and -gencode against what the toolkit can build.
void check_architectures(const Words& values, const Toolkit& toolkit, const Environment& environment);

/// This machine's GPUs, as a list for `architecture_options`. Empty if it has none.
std::string native_architectures(const Toolkit& toolkit, const Environment& environment);

}  // namespace cukiln::package
