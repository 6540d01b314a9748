#pragma once

#include "plan/command/dryrun.hpp"
#include "toolchain/host_compiler.hpp"

/// Lets NVIDIA's front end work with a host compiler, or with libraries, that came after it.
namespace cukiln::plan {

/// The host compiler's options that do so. None if the toolkit supports this host as it is.
Words options_for_new_host(const Plan& plan, const toolchain::HostCompiler& compiler, const Environment& environment);

/// Adds those options to the plan's steps.
void adapt_to_new_host(Plan& plan, const Words& options);

/// Those options as arguments for nvcc itself.
Words as_nvcc_arguments(const Words& options);

/// What to tell the user if a step of NVIDIA's failed on code that is too new for it. Empty otherwise.
std::string advice_on_new_code(const Plan& plan, std::string_view errors);

}  // namespace cukiln::plan
