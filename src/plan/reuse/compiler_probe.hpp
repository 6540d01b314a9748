#pragma once

#include "cache/store.hpp"
#include "plan/command/dryrun.hpp"
#include "toolchain/host_compiler.hpp"

namespace cukiln::plan {

/// What the step's compiler says about itself. With a store, GCC is asked only when its answer may have changed.
std::optional<toolchain::HostCompiler> probe_compiler(Step preprocessor, const Environment& environment,
                                                      const std::optional<cache::Store>& store = std::nullopt);

/// Through the first step that shows how CUDA sources are preprocessed, or else the first that reads a source.
std::optional<toolchain::HostCompiler> probe_plan(const Plan& plan, const std::optional<cache::Store>& store);

}  // namespace cukiln::plan
