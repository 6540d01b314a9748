#pragma once

#include "support/process.hpp"

namespace cukiln::plan {

/// Stands for the build's temporary folder in a step's words, so that steps can be printed, compared and hashed.
inline constexpr std::string_view work_folder = "<work>";

enum class Tool : std::uint8_t {
    Preprocessor,
    Dependencies,
    FrontEnd,
    DeviceCompiler,
    Assembler,
    Packer,
    HostCompiler,
    Other,
    Nothing,  ///< A step that this engine has no use for.
};

/// One line of nvcc's plan.
struct Step {
    Tool tool = Tool::Other;
    Words words;

    /// The word after `option`, or the rest of the word `option=...`. Empty if there is none.
    [[nodiscard]] std::string value(std::string_view option) const;
    [[nodiscard]] bool has(std::string_view option) const;
    /// Replaces an option's value, if it has the option.
    void set(std::string_view option, const std::string& value);
    void remove(std::string_view option, bool with_value);

    /// The file that it is given with -o, or writes without being told so.
    [[nodiscard]] std::string output() const;
    /// The source of a compiler or preprocessor.
    [[nodiscard]] std::string input() const;
    void set_input(const std::string& path) { words[input_position()] = path; }
    /// The temporary files that it names.
    [[nodiscard]] Words temporary_files() const;
    /// The words, with each temporary file reduced to its ending: nvcc numbers them by their place in the plan.
    [[nodiscard]] Words stable_words() const;
    /// For cicc and cudafe++: less the options that only name the source and the files generated from it.
    [[nodiscard]] Step without_file_names() const;
    /// For a device compiler: whether the GPU code holds the line numbers, sizes and times of its source files.
    [[nodiscard]] bool has_line_table() const {
        return has("-g") || has("-generate-line-info") || has("-gline-directives-only");
    }
    [[nodiscard]] std::string program_name() const;

private:
    [[nodiscard]] std::size_t input_position() const;
};

inline bool is_temporary(std::string_view path) { return path.starts_with(work_folder); }

}  // namespace cukiln::plan
