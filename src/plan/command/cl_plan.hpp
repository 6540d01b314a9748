#pragma once

#include "plan/command/dryrun.hpp"

namespace cukiln::plan {

/// nvcc.exe's warnings and errors, without its plan and the names of the sources, which it prints among them.
std::string own_messages_in(std::string_view text);

/// Reads what `nvcc.exe --dryrun` prints, and respells the steps of `compiler` from cl's options to GCC's, so that the
/// plan has the form that it has on Linux. `restore` is applied to each word that names no temporary file.
/// Nothing if any line is not understood.
std::optional<Plan> parse_cl_plan(std::string_view text, std::string_view compiler, const Invocation& invocation,
                                  Environment environment, const std::function<std::string(std::string)>& restore);

}  // namespace cukiln::plan
