#pragma once

#include <functional>

#include "support/process.hpp"

namespace cukiln::plan {

/// Gives the text for `$NAME`, or for a command in backquotes. Nothing refuses it.
struct Substitutions {
    std::function<std::optional<std::string>(std::string_view name)> variable;
    std::function<std::optional<std::string>(std::string_view command)> command;
};

/// The words that a POSIX shell would pass to one simple command. `>` and `2>` come out as words of their own.
/// Nothing if the line needs more of a shell than quotes and substitutions.
std::optional<Words> split_command(std::string_view line, const Substitutions& substitutions);

/// Words in an option file or a variable such as NVCC_APPEND_FLAGS: blanks separate them, and double quotes group them.
std::optional<Words> split_option_text(std::string_view text);

/// The folders that exist, by their real paths, among options such as `"-Idir"`, `"-isystem" "dir"` and `"-Ldir"`.
Words folders_in(std::string_view options);

}  // namespace cukiln::plan
