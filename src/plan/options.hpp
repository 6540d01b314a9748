#pragma once

#include "support/process.hpp"
#include "toolchain/clang.hpp"

namespace cukiln::plan {

enum class DependencyMode : std::uint8_t { None, All, WithoutSystem };

/// A command line, as far as cukiln needs to know it. nvcc's plan settles everything else.
struct Invocation {
    Words arguments;        ///< For nvcc: all but cukiln's own options.
    Words plan_arguments;   ///< The same, with paths escaped.
    Words input_arguments;  ///< The same, less those that say where outputs go or how they are compressed.
    Words option_files;
    std::string bypass;  ///< The option that makes this a job for nvcc itself.
    bool asks_about_nvcc = false;
    bool depends_on_machine = false;

    std::string output;
    std::string output_folder;
    std::string host_compiler;
    DependencyMode dependencies = DependencyMode::None;
    std::string dependency_target;
    bool phony_targets = false;

    Words files;          ///< The words that are neither options nor their values.
    Words options;        ///< `arguments` less those, and less the options that say what to make and where.
    std::string product;  ///< The last option that says what to make, such as -c or -ptx.
    std::string language;
    Words architectures;  ///< The values of -arch, -code and -gencode.
    Words libraries;
    Words library_folders;
    Words linker_options;
    Words host_compiler_options;
    bool is_relocatable = false;
    std::string cudart = "static";
    /// A folder that the outputs go to, and whose name does not count in the fast path's record.
    std::string scratch_folder;

    toolchain::Platform platform;
    std::string engine;  ///< `nvidia` or `clang`; empty leaves it to the target.
    [[nodiscard]] bool uses_clang() const { return engine == "clang" || toolchain::is_windows(platform.target); }

    bool slice = true;
    bool cache = true;
    bool verify = false;
    bool explain = false;
    bool print_graph = false;
    bool print_times = false;
    bool print_help = false;
    std::string trace_file;
    std::size_t jobs = ~std::size_t{0};
};

/// Also reads NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, CUKILN_FLAGS and option files.
Invocation parse_invocation(const Words& arguments, const Environment& environment);

/// Makes `compiler` the host compiler, whatever the command line said.
void replace_host_compiler(Invocation& invocation, const std::string& compiler);

/// The arguments for a build that writes only into `folder`, with its GPU code uncompressed.
Words arguments_for_comparison(const Invocation& invocation, const std::string& folder);

/// cukiln's own options, one to a line.
std::string options_help();

}  // namespace cukiln::plan
