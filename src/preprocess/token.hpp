#pragma once

#include <cstdint>
#include <string_view>

#include "slice/token.hpp"

namespace cukiln::preprocess {

/// What the edges of macros and arguments between two tokens say about a space there. An expansion opens with the
/// spacing of the name that it replaces. Its end withdraws a wish for no space, but never a wish for one.
class Gap {
public:
    enum class Wish : std::uint8_t { None, Tight, Space };

    constexpr Gap() = default;
    static constexpr Gap opening(bool has_space) { return {has_space ? Wish::Space : Wish::Tight, Wish::Tight}; }
    static constexpr Gap closing() { return {Wish::None, Wish::None}; }

    [[nodiscard]] constexpr bool has_edge() const { return bits_ != 0; }
    [[nodiscard]] constexpr Wish outcome(Wish before = Wish::None) const {
        return !has_edge() || before == Wish::Space
                   ? before
                   : static_cast<Wish>((bits_ >> (before == Wish::Tight ? 2U : 0U)) & 3U);
    }
    constexpr Gap& operator+=(Gap next) {
        return next.has_edge() ? *this = {next.outcome(outcome()), next.outcome(outcome(Wish::Tight))} : *this;
    }
    constexpr void forget_wishes() { *this = has_edge() ? Gap(Wish::None, Wish::Tight) : Gap(); }

private:
    /// The outcomes, by what was wished before the gap.
    constexpr Gap(Wish after_none, Wish after_tight)
        : bits_(static_cast<std::uint8_t>(16U | static_cast<unsigned>(after_tight) << 2U |
                                          static_cast<unsigned>(after_none))) {}

    std::uint8_t bits_ = 0;
};

/// Whose header a token was spelled in, as line markers tell it.
enum class Owner : std::uint8_t {
    User,
    System,
    SystemC,
    OfMacroName,  ///< In a predefined macro: that of the name which is expanded.
};

enum class Kind : std::uint8_t {
    End,
    Name,
    Number,
    String,
    Character,
    Punctuator,
    Parameter,
    Pragma,  ///< A whole one, of the sort that GCC lays out as it does a token.
};

struct Token {
    std::string_view text;
    slice::NameId name = slice::none;  ///< For a parameter, its position.
    std::uint32_t line = 0;            ///< In an expansion, these two are of the macro's name.
    std::uint16_t column = 0;
    Kind kind = Kind::End;
    Owner owner = Owner::User;
    Gap gap = {};
    bool follows_space : 1 = false;
    bool starts_line : 1 = false;
    bool is_builtin : 1 = false;  ///< The compiler spelled it, so it needs no line marker.
    bool is_spent : 1 = false;    ///< It names a macro inside that macro's own expansion.
    bool pastes : 1 = false;      ///< `##` follows it.
    bool is_quoted : 1 = false;   ///< `#` goes before it.

    [[nodiscard]] bool is(char c) const { return kind == Kind::Punctuator && text.size() == 1 && text[0] == c; }
    [[nodiscard]] bool wants_space() const {
        return gap.outcome() == Gap::Wish::None ? follows_space : gap.outcome() == Gap::Wish::Space;
    }
};

}  // namespace cukiln::preprocess
