#pragma once

#include <unordered_map>

#include "slice/tree.hpp"

namespace cukiln::slice {

/// The realms that declare each class's name, as a class or as anything else.
class Homes {
public:
    explicit Homes(const Tree& tree);

    /// The realms of the classes that a look-up in `searched` may find. None if it may find anything else.
    [[nodiscard]] Realms of_class(NameId name, Realms searched) const;

private:
    struct Entry {
        Realms classes;
        Realms imports;  ///< Using-declarations, and aliases such as `using vector = std::vector<...>`.
        Realms others;
    };

    std::unordered_map<NameId, Entry> entries_;
};

}  // namespace cukiln::slice
