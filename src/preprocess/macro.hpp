#pragma once

#include "preprocess/lexer.hpp"

namespace cukiln::preprocess {

/// Reads the rest of a `#define` line, after the macro's name.
Macro read_macro(Lexer& lexer, Symbols& symbols);

bool are_alike(const Macro& first, const Macro& second);

}  // namespace cukiln::preprocess
