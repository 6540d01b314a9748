#pragma once

#include "support/process.hpp"
#include "toolchain/target.hpp"

namespace cukiln::toolchain {

/// The Clang engine's compiler: `named` if that is a Clang, else CUKILN_CLANG, else the first of Clang 22 and its
/// successors on PATH.
std::string find_clang(const std::string& named, const Environment& environment);

/// The linker and librarian for Microsoft's formats that belongs to this Clang.
std::string find_lld_link(const std::string& clang, const Environment& environment);

/// What Clang needs to know about the platform, for every compile and link alike.
struct Platform {
    Target target = Target::Linux;
    std::string msvc_runtime = "MD";
    std::string msvc_root;
};

/// MT, MD, MTd or MDd, from any of their spellings.
std::string parse_msvc_runtime(std::string_view name);

Words clang_options(const Platform& platform);

}  // namespace cukiln::toolchain
