#pragma once

#include <vector>

#include "slice/facts.hpp"
#include "slice/source.hpp"

namespace cukiln::slice {

/// A name with its qualifiers, such as `::a::b<T>::c<U>` or `b::operator+`, as token positions.
struct QualifiedId {
    Index first = none;
    Index name = none;       ///< The last name, or the word `operator`.
    Index arguments = none;  ///< The `<` after the last name.
    Index end = none;        ///< `none` if the tokens do not form a name.
    bool destructor = false;

    [[nodiscard]] bool valid() const { return end != none; }
    [[nodiscard]] bool qualified() const { return name != first + (destructor ? 1U : 0U); }
};

struct Range {
    Index first = 0;
    Index end = 0;
};

/// Steps over small pieces of C++. Each method returns the position after the piece, or `none` if it is malformed.
struct Grammar {
    const Source& source;
    const Facts& facts;

    [[nodiscard]] Kind kind(Index at) const { return at == none ? Kind::End : source.kind(at); }
    /// Whether no declaration's head can go on past this token.
    [[nodiscard]] bool ends_head(Index at) const;
    [[nodiscard]] bool is_attribute(Index at) const;
    [[nodiscard]] Index skip_attribute(Index at) const;
    /// Any run of attributes, pragmas and `__extension__`.
    [[nodiscard]] Index skip_noise(Index at) const;
    [[nodiscard]] Index skip_angles(Index less) const;
    [[nodiscard]] Index skip_constraint(Index at) const;
    [[nodiscard]] Index skip_to_semicolon(Index at) const;
    [[nodiscard]] QualifiedId read_id(Index at) const;
    /// The comma-separated items of a parameter or template argument list, given its opening token.
    [[nodiscard]] std::vector<Range> items(Index opener) const;

private:
    [[nodiscard]] bool opens_angle(Index less) const;
    [[nodiscard]] Index skip_operator_name(Index at) const;
};

}  // namespace cukiln::slice
