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
    std::string dependency_file;
    bool phony_targets = false;

    Words files;           ///< The words that are neither options nor their values.
    Words options;         ///< `arguments` less those, and less the options that say what to make and where.
    Words source_options;  ///< The same, less those about dependency files.
    std::string product;   ///< The last option that says what to make, such as -c or -ptx.
    std::string language;
    Words architectures;  ///< The values of -arch, -code and -gencode.
    std::string optimisation;
    Words system_folders;
    Words libraries;
    Words library_folders;
    Words linker_options;
    Words host_compiler_options;
    bool is_relocatable = false;
    std::string cudart = "static";
    /// A folder that the outputs go to, and whose name does not count in the fast path's record.
    std::string scratch_folder;
    static constexpr std::string_view scratch_name = "<scratch>";
    [[nodiscard]] std::string without_scratch_folder(std::string_view path) const {
        return replace_all(path, scratch_folder, scratch_name);
    }

    toolchain::Platform platform;
    std::string engine;  ///< `nvidia` or `clang`; empty leaves it to the target.
    [[nodiscard]] bool uses_clang() const {
        return engine == "clang" || (toolchain::is_windows(platform.target) && !uses_msvc);
    }
    bool uses_msvc = false;  ///< On Windows, under NVIDIA's engine.
    bool names_runtime = false;

    bool slice = true;
    bool cache = true;
    bool verify = false;
    bool explain = false;
    bool print_graph = false;
    bool print_times = false;
    bool print_help = false;
    std::string trace_file;
    std::string log_file;
    std::size_t jobs = ~std::size_t{0};
};

/// Also reads NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, CUKILN_FLAGS and option files.
Invocation parse_invocation(const Words& arguments, const Environment& environment);

/// Whether the word after this option is meant for another program.
bool passes_on(std::string_view option);

/// The program that nvcc takes as its host compiler on Linux.
std::string host_compiler_for_nvcc(const Invocation& invocation, const Environment& environment);

/// On Windows: whether nvcc knows its host compiler without cukiln's help.
bool has_chosen_compiler(const Invocation& invocation, const Environment& environment);

/// Makes `compiler` the host compiler, whatever the command line said.
void replace_host_compiler(Invocation& invocation, const std::string& compiler);

/// The arguments for a build that writes only into `folder`, with its GPU code uncompressed.
Words arguments_for_comparison(const Invocation& invocation, const std::string& folder);

/// cukiln's own options, one to a line.
std::string options_help();

}  // namespace cukiln::plan
