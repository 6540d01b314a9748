#pragma once

#include <string>
#include <string_view>

namespace cukiln::plan {

/// nvcc pastes paths into shell commands and comma-separated lists without escaping them.
/// So it is shown paths whose troublesome characters are spelled with letters, and its plan is spelled back.
std::string escape_path(std::string_view path, std::string_view troublesome = "$\"`\\,");
std::string unescape_path(std::string_view text);

}  // namespace cukiln::plan
