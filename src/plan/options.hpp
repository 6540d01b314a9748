#pragma once

#include "support/process.hpp"

namespace cukiln::plan {

enum class DependencyMode : std::uint8_t { None, All, WithoutSystem };

/// A command line, as far as cukiln needs to know it. nvcc's plan settles everything else.
struct Invocation {
    Words arguments;        ///< For nvcc: all but cukiln's own options.
    Words plan_arguments;   ///< The same, with paths escaped.
    Words input_arguments;  ///< The same, less those that say where outputs go or how they are compressed.
    Words option_files;
    std::string bypass;  ///< The option that makes this a job for nvcc itself.
    bool depends_on_machine = false;

    std::string output;
    std::string output_folder;
    std::string host_compiler;
    DependencyMode dependencies = DependencyMode::None;
    std::string dependency_target;
    bool phony_targets = false;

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

/// The arguments for a build that writes only into `folder`, with its GPU code uncompressed.
Words arguments_for_comparison(const Invocation& invocation, const std::string& folder);

/// cukiln's own options, one to a line.
std::string options_help();

}  // namespace cukiln::plan
