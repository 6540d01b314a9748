#pragma once

#include "support/hash.hpp"
#include "support/process.hpp"

namespace cukiln::toolchain {

/// What a GCC-like compiler says about itself under some options.
struct HostCompiler {
    Words searched_paths;  ///< Where PATH was searched for it, and for its assembler.
    Words programs;        ///< The driver, the compiler proper and the assembler.
    Words quote_folders;   ///< Searched for `#include "..."` only.
    Words folders;         ///< Searched for any `#include`, in order.
    Words missing_folders;
    Words repeated_folders;  ///< Left out, as other names of folders that are searched.
    bool is_clang = false;
    bool is_intel = false;
    int major_version = 0;
    std::string report;  ///< What -v printed.
    Digest description;  ///< Of its version, and of what `-march=native` stands for.
};

/// `words` is a preprocessing command without its input and output. Nothing if the answer is not understood.
std::optional<HostCompiler> probe_host_compiler(Words words, Environment environment);
/// The same, from what the program printed then.
std::optional<HostCompiler> read_compiler_report(const std::string& program, const std::string& report,
                                                 const Environment& environment);

/// Throws unless the compiler has found MinGW's headers.
void require_mingw(const HostCompiler& compiler);

}  // namespace cukiln::toolchain
