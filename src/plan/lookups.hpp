#pragma once

#include "cache/observations.hpp"
#include "plan/inputs.hpp"
#include "toolchain/host_compiler.hpp"

namespace cukiln::plan {

/// Records every file that the preprocessor read, and every place where a new file would change what it reads.
/// Spoils the record if the result depends on more than files, as with `__DATE__`.
void observe_preprocessor(const Inputs& inputs, const toolchain::HostCompiler& compiler, const Words& command, cache::Observations& observations);

/// Whether preprocessed text has a string that may have come from `__DATE__`, `__TIME__` or `__TIMESTAMP__`.
bool has_clock_reading(std::string_view preprocessed);

}  // namespace cukiln::plan
