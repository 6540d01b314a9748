#pragma once

#include <vector>

#include "slice/token.hpp"

namespace cukiln::slice {

/// What the declarations read so far say about a spelling, in whichever namespace.
struct NameFacts {
    bool is_template : 1 = false;  ///< Members included.
    bool is_class : 1 = false;     ///< Or an enum.
    bool is_alias : 1 = false;
    bool is_wide_alias : 1 = false;  ///< Its type has `wchar_t` in it.
    bool is_member_type : 1 = false;
    bool is_defined_class : 1 = false;
    bool is_scalar_alias : 1 = false;
    bool is_value : 1 = false;  ///< A variable, function or enumerator.
    bool declared_extern : 1 = false;
    bool has_host_prototype : 1 = false;
    bool has_device_prototype : 1 = false;
    bool instantiated_elsewhere : 1 = false;  ///< Named by `extern template class X<...>;`.
    bool instantiated_whole : 1 = false;      ///< Named by `template class X<...>;`.
    /// The class that every alias with this spelling stands for, if there is one.
    NameId alias_of = none;
    /// The node that defines the class, if there is just one with this spelling.
    Index only_definition = none;

    [[nodiscard]] bool is_only_class() const { return is_class && !is_alias && !is_value; }
    [[nodiscard]] bool is_only_type() const { return (is_class || is_alias) && !is_value; }
};

using Facts = std::vector<NameFacts>;

}  // namespace cukiln::slice
