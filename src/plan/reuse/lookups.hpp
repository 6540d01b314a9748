#pragma once

#include "cache/observations.hpp"
#include "plan/command/dryrun.hpp"
#include "plan/command/inputs.hpp"
#include "toolchain/host_compiler.hpp"

namespace cukiln::plan {

/// The variables that nvcc, its profile, its tools, GCC and Clang are known to read, each as NAME=value.
Words compiler_variables(const Environment& environment, bool with_folder);

/// Records its programs, and each place where a new one would be found first.
void observe_compiler(const toolchain::HostCompiler& compiler, cache::Observations& observations);

/// Records every file that the preprocessor read, and every place where a new file would change what it
/// reads. Spoils the record if the result depends on more than files, as with `__DATE__`. Returns the names that were
/// looked for.
std::set<std::string> observe_preprocessor(const Inputs& inputs, const toolchain::HostCompiler& compiler,
                                           const Words& command, cache::Observations& observations);

/// Why a command's result may depend on more than the files that its preprocessor read.
namespace hidden_inputs {
inline constexpr std::string_view clock = "it may use __DATE__, __TIME__ or __TIMESTAMP__";
inline constexpr std::string_view assembly = "its inline assembly reads a file";
}  // namespace hidden_inputs

inline bool assembly_reads_files(std::string_view code) {
    return code.contains(".incbin") || code.contains(".include");
}

/// Whether preprocessed text has a string that may have come from `__DATE__`, `__TIME__` or `__TIMESTAMP__`.
bool has_clock_reading(std::string_view preprocessed);

}  // namespace cukiln::plan
