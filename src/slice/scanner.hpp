#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "slice/token.hpp"
#include "support/hash.hpp"

namespace cukiln::slice {

/// One preprocessing token. `Kind::Pragma` stands for any directive line, and `Kind::End` for text that is not
/// understood.
struct Lexeme {
    Kind kind;
    std::size_t end;
};

inline constexpr std::array<bool, 256> name_characters = [] {
    std::array<bool, 256> table{};
    for (unsigned c = 0; c < table.size(); ++c) {
        table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
                   c >= 0x80;
    }
    return table;
}();

inline bool in_name(char c) { return name_characters[static_cast<unsigned char>(c)]; }

inline std::size_t skip_name(std::string_view text, std::size_t at) {
    while (at < text.size() && in_name(text[at])) {
        ++at;
    }
    return at;
}

inline std::size_t skip_blanks(std::string_view text, std::size_t at) {
    while (at < text.size() && static_cast<unsigned char>(text[at]) <= ' ') {
        ++at;
    }
    return at;
}

/// Reads the token that starts at `at`, which is inside the text and not blank.
Lexeme scan(std::string_view text, std::size_t at);

/// Whether a directive line is a line marker, such as `# 12 "file.h"`.
bool is_marker(std::string_view directive);

inline bool is_include(std::string_view directive) { return directive.starts_with("#include"); }

/// A digest of preprocessed text that ignores layout, line markers and `#include` lines.
Digest digest_of_tokens(std::string_view text);

}  // namespace cukiln::slice
