#pragma once

#include <string_view>
#include <vector>

#include "slice/token.hpp"

namespace cukiln::slice {

inline bool is_wide_character(std::string_view type) {
    return type == "wchar_t" || type == "char16_t" || type == "char32_t";
}

/// Gives each distinct spelling a small number. The spellings must outlive the table.
class Names {
public:
    struct Entry {
        std::string_view spelling;
        Kind kind;
    };

    Names();

    NameId intern(std::string_view spelling, Kind kind = Kind::Name);
    /// `none` for a spelling that was never interned.
    [[nodiscard]] NameId find(std::string_view spelling) const;
    const Entry& operator[](NameId id) const { return entries_[id]; }
    [[nodiscard]] std::size_t size() const { return entries_.size(); }

private:
    struct Slot {
        std::uint32_t hash = 0;
        NameId id = none;
    };

    [[nodiscard]] std::size_t slot_of(std::string_view spelling, std::uint32_t hash) const;
    void grow();

    std::vector<Slot> slots_;
    std::vector<Entry> entries_;
};

}  // namespace cukiln::slice
