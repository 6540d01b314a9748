#pragma once

#include "plan/command/options.hpp"

namespace cukiln::plan {

/// A command with which Clang's tools, such as clangd, parse the one CUDA source that nvcc's `arguments` compile.
Words editor_command(const std::string& nvcc, const Words& arguments, const Environment& environment);

}  // namespace cukiln::plan
