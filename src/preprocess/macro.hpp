#pragma once

#include "preprocess/lexer.hpp"

namespace cukiln::preprocess {

/// Reads the rest of a `#define` line, after the macro's name.
Macro read_macro(Lexer& lexer, Symbols& symbols);

bool are_alike(const Macro& first, const Macro& second);

void put_macro(std::string& bytes, const Macro& macro, const Symbols& symbols);
/// The bytes must outlive the macro.
Macro take_macro(std::string_view& bytes, Symbols& symbols);

}  // namespace cukiln::preprocess
