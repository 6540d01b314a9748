#pragma once

#include <map>
#include <span>

#include "support/text.hpp"

namespace cukiln::plan {

/// A file's kernels, dealt into modules that ptxas compiles side by side and that are cached apart.
/// Piece 0 has the file's data, which no kernel names.
struct Pieces {
    std::vector<Words> modules;  ///< For each piece, its PTX for each architecture. Empty if the file stays whole.
    std::map<std::string, std::size_t> piece_of;  ///< For the kernels that are not in piece 0.
};

/// `modules` has one file's PTX for each architecture. A file stays whole if it is small, if a kernel names
/// a variable or function outside itself, or if its PTX is not understood.
Pieces split_kernels(std::span<const std::string> modules);

}  // namespace cukiln::plan
