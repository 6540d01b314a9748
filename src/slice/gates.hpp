#pragma once

#include "slice/homes.hpp"

namespace cukiln::slice {

/// A class or namespace without which a declaration cannot be used.
///
/// Operators, overload sets such as `swap`, and specialisations would otherwise tie a whole library
/// together: `operator==` for `deque` cannot be chosen in a program that has no `deque`.
struct Gate {
    NameId name = none;
    Realms realms = all_realms;  ///< None for a namespace: any use of its name opens the gate.
};

struct Gates {
    std::vector<Gate> all;
    std::vector<Gate> any;  ///< One of these must be open too, unless there are none.
};

/// The gates of a namespace-scope declaration, or of a member function.
Gates gates_of(const Tree& tree, const Homes& homes, const Node& node);

}  // namespace cukiln::slice
