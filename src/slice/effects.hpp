#pragma once

#include "slice/mentions.hpp"

namespace cukiln::slice {

/// Code that nothing calls can still change the program, by instantiating a template.
/// Both lists have one entry for each node: whether its own tokens may lead to such an instantiation.
struct Effects {
    /// It may create a kernel, a device variable, or a static member whose initialiser runs.
    std::vector<bool> creates;
    /// It may be the first use of a device template. The order of first uses sets the layout of the GPU's constant data.
    std::vector<bool> orders;
};

Effects find_effects(const Tree& tree, const MentionFinder& finder, bool constexpr_runs_on_device);

}  // namespace cukiln::slice
