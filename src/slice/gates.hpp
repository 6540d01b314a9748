#pragma once

#include "slice/tree.hpp"

namespace cukiln::slice {

/// A class without which a declaration cannot be used.
///
/// Operators, overload sets such as `swap`, and specialisations would otherwise tie a whole library
/// together: `operator==` for `deque` cannot be chosen in a program that has no `deque`.
struct Gate {
    NameId name = none;
    Realms realms = all_realms;
};

struct Gates {
    std::vector<Gate> classes;
    bool any_is_enough = false;
};

/// The gates of a namespace-scope declaration.
Gates gates_of(const Tree& tree, const Node& node);

}  // namespace cukiln::slice
