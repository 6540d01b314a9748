#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace cukiln::slice {

/// A set of realms, by number. Unlike `std::bitset` it is ordered, constexpr, and quick to search.
class Realms {
public:
    static constexpr std::size_t capacity = 256;

    static constexpr Realms only(std::size_t number) {
        Realms set;
        set.words_[number / word_size] = std::uint64_t{1} << (number % word_size);
        return set;
    }

    [[nodiscard]] constexpr bool empty() const { return *this == Realms{}; }
    [[nodiscard]] constexpr bool meets(Realms other) const { return !(*this & other).empty(); }
    /// `capacity` if the set is empty.
    [[nodiscard]] constexpr std::size_t first() const {
        for (std::size_t at = 0; at < words_.size(); ++at) {
            if (words_[at] != 0) {
                return (at * word_size) + static_cast<std::size_t>(std::countr_zero(words_[at]));
            }
        }
        return capacity;
    }

    constexpr Realms& operator|=(Realms other) {
        for (std::size_t at = 0; at < words_.size(); ++at) {
            words_[at] |= other.words_[at];
        }
        return *this;
    }
    constexpr Realms operator~() const {
        Realms rest;
        for (std::size_t at = 0; at < words_.size(); ++at) {
            rest.words_[at] = ~words_[at];
        }
        return rest;
    }
    friend constexpr Realms operator|(Realms left, Realms right) { return left |= right; }
    friend constexpr Realms operator&(Realms left, Realms right) { return ~(~left | ~right); }
    auto operator<=>(const Realms&) const = default;

private:
    static constexpr std::size_t word_size = 64;
    std::array<std::uint64_t, capacity / word_size> words_{};
};

inline constexpr Realms no_realm;
inline constexpr Realms global_realm = Realms::only(0);
inline constexpr Realms all_realms = ~no_realm;

}  // namespace cukiln::slice
