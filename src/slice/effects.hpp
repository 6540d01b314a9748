#pragma once

#include "slice/mentions.hpp"
#include "slice/options.hpp"

namespace cukiln::slice {

/// Code that nothing calls can still change the program, by instantiating a template.
/// The lists have one entry for each node: whether its own tokens may lead to such an instantiation.
struct Effects {
    /// It may create a kernel, a device variable, or a static member whose initialiser runs.
    std::vector<bool> creates;
    /// It may be the first use of a device template. The order of first uses sets the layout of the GPU's constant
    /// data.
    std::vector<bool> orders;
    /// As `creates`, but only through calls of free functions. The toolkit's plain functions need no more: nearly all
    /// of its classes lead to some kernel, through members that they never call.
    std::vector<bool> calls_creator;
    /// Whether a standard template may instantiate one of the program's own, or one that creates something.
    bool standard_calls_back = false;
};

Effects find_effects(const Tree& tree, const MentionFinder& finder, const Options& options);

}  // namespace cukiln::slice
