#pragma once

#include "support/text.hpp"

/// A Windows program is given one line of text, which it splits into words itself.
namespace cukiln {

/// The words as one line that Microsoft's C runtime reads back as the same words.
std::string windows_line(const Words& words);

/// The words that Microsoft's C runtime finds in a line. Line ends count as blanks, as in a response file.
Words split_windows_line(std::string_view line);

}  // namespace cukiln
