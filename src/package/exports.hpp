#pragma once

#include "support/text.hpp"

namespace cukiln::package {

/// A function that a source defines with C linkage, in C's words.
struct Export {
    std::string name;
    bool is_marked = false;  ///< With `__declspec(dllexport)`.
    std::string prototype;
    Words headers;
    Words types;  ///< The project's declarations that it needs, each after those that it needs in turn.
};

struct SourceExports {
    std::vector<Export> functions;
    bool marks_anything = false;
};

/// Reads a preprocessed source. Nothing is found in text that is past the slicer's limits.
SourceExports read_exports(std::string_view preprocessed, bool is_c);

}  // namespace cukiln::package
