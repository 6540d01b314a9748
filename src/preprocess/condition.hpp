#pragma once

#include "preprocess/expander.hpp"

namespace cukiln::preprocess {

/// Reads the rest of an `#if` or `#elif` line.
bool evaluate_condition(Expander& line, Symbols& symbols, bool warns_of_undefined);

}  // namespace cukiln::preprocess
