#pragma once

#include <cstdint>

namespace cukiln::slice {

using Index = std::uint32_t;  ///< A position in a list of tokens or nodes, or an offset in the text.
using NameId = std::uint32_t;
inline constexpr Index none = ~Index{0};

inline std::uint64_t pair_of(std::uint32_t first, std::uint32_t second) { return std::uint64_t{first} << 32U | second; }

/// Only what the slicer tells apart. Keywords that play one part share a kind.
enum class Kind : std::uint8_t {
    End,
    Name,
    Literal,
    Other,
    Pragma,
    Implied,  ///< A name used out of the grammar's sight: in a pragma, or as a literal's type or suffix.

    OpenParen,
    OpenBracket,
    OpenBrace,
    Close,
    Less,
    Greater,
    Comma,
    Semicolon,
    Colon,
    Scope,
    Dot,
    Arrow,
    Ellipsis,
    Assign,
    Star,
    Amp,
    AmpAmp,
    PipePipe,
    Tilde,
    Spaceship,

    Asm,
    Attribute,
    Access,
    Auto,
    BuiltinType,
    Cast,
    Catch,
    ClassKey,
    Concept,
    Const,
    Constexpr,
    Coroutine,
    Decltype,
    Default,
    Enum,
    Explicit,
    Extension,
    Extern,
    For,
    Friend,
    Inline,
    Keyword,
    Namespace,
    Operator,
    Requires,
    Specifier,
    Static,
    StaticAssert,
    Template,
    This,
    Try,
    Typedef,
    Typeid,
    Typename,
    Using,
    Virtual,
    Volatile,
};

struct Token {
    static constexpr std::uint32_t max_value = (1U << 24U) - 1;

    Index offset;
    Kind kind : 8;
    /// A name's id, the distance from an opening bracket to its partner, or a pragma's index.
    std::uint32_t value : 24;
};

inline bool opens(Kind kind) { return kind >= Kind::OpenParen && kind <= Kind::OpenBrace; }

}  // namespace cukiln::slice
