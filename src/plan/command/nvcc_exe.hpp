#pragma once

#include "plan/command/dryrun.hpp"

/// Calling NVIDIA's Windows nvcc, which works with MSVC alone and takes its words in the system's code page.
namespace cukiln::plan {

/// nvcc.exe asks its host compiler to describe itself before it does anything. Where it needs none for the work, a copy
/// of cukiln under this name gives that answer.
inline constexpr std::string_view planner_name = "cukiln-planner";
inline constexpr std::string_view planner_answer =
    "__NV_CPLUSPLUS 199711L\n__NV_X86_64__\n__NV_MSC_VER 1930\n__NV_MSVC_LANG 201402L\n__NV_MSC_FULL_VER 193000000\n";

/// As `run_without_host_compiler`.
ProcessResult run_with_planner(const std::string& nvcc, const Words& arguments, const Environment& environment);

/// As `refusal_of`.
ProcessResult refusal_of_nvcc_exe(const std::string& nvcc, const Invocation& invocation,
                                  const Environment& environment);

/// As `ask_for_plan`, for the Clang engine.
std::optional<Plan> ask_nvcc_exe(const std::string& nvcc, const Invocation& invocation, const Environment& environment);

/// Leaves the whole command to nvcc, with the MSVC that the user chose or that cukiln finds.
ProcessResult run_with_msvc(const std::string& nvcc, const Invocation& invocation, const Environment& environment);

}  // namespace cukiln::plan
