#include "slice/scanner.hpp"

#include <string>

#include "support/text.hpp"

namespace cukiln::slice {
namespace {

char peek(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

Lexeme scan_quoted(std::string_view text, std::size_t at) {
    const char quote = text[at];
    for (++at; at < text.size() && text[at] != '\n'; ++at) {
        if (text[at] == quote) {
            return {Kind::Literal, skip_name(text, at + 1)};
        }
        at += text[at] == '\\' ? 1U : 0U;
    }
    return {Kind::End, text.size()};
}

Lexeme scan_raw_string(std::string_view text, std::size_t quote) {
    constexpr std::size_t longest_delimiter = 16;
    const std::size_t length = text.substr(quote + 1, longest_delimiter + 1).find('(');
    if (length == std::string_view::npos) {
        return {Kind::End, text.size()};
    }
    const std::string closer = ")" + std::string(text.substr(quote + 1, length)) + '"';
    const std::size_t end = text.find(closer, quote + length + 2);
    return end == std::string_view::npos ? Lexeme{Kind::End, text.size()}
                                         : Lexeme{Kind::Literal, skip_name(text, end + closer.size())};
}

Lexeme scan_number(std::string_view text, std::size_t at) {
    for (++at;; ++at) {
        const char c = peek(text, at);
        const char before = static_cast<char>(text[at - 1] | ' ');
        const bool is_sign = (c == '+' || c == '-') && (before == 'e' || before == 'p');
        const bool is_separator = c == '\'' && in_name(peek(text, at + 1));
        if (!in_name(c) && c != '.' && !is_sign && !is_separator) {
            return {Kind::Literal, at};
        }
    }
}

/// A backslash starts a universal character name, which is how GCC prints a letter outside ASCII.
Lexeme scan_word(std::string_view text, std::size_t at) {
    std::size_t end = skip_name(text, at + 1);
    while (peek(text, end) == '\\') {
        end = skip_name(text, end + 1);
    }
    const char next = peek(text, end);
    if (next == '"' || next == '\'') {
        const std::string_view prefix = text.substr(at, end - at);
        if (next == '"' && one_of(prefix, {"R", "LR", "uR", "UR", "u8R"})) {
            return scan_raw_string(text, end);
        }
        if (one_of(prefix, {"L", "u", "U", "u8"})) {
            return scan_quoted(text, end);
        }
    }
    return {Kind::Name, end};
}

Lexeme scan_less(std::string_view text, std::size_t at) {
    const char second = peek(text, at + 1);
    const char third = peek(text, at + 2);
    if (second == '%' || (second == ':' && third != ':')) {
        return {Kind::End, text.size()};  // A digraph.
    }
    if (second == '<') {
        return {Kind::Other, at + (third == '<' || third == '=' ? 3 : 2)};
    }
    if (second == '=') {
        return third == '>' ? Lexeme{Kind::Spaceship, at + 3} : Lexeme{Kind::Other, at + 2};
    }
    return {Kind::Less, at + 1};
}

Lexeme scan_operator(std::string_view text, std::size_t at) {
    const char c = text[at];
    const char second = peek(text, at + 1);
    if (c == '/' && (second == '/' || second == '*')) {
        return {Kind::End, text.size()};  // Comments survive only under the preprocessor's -C.
    }
    if (second == '=') {
        return {Kind::Other, at + 2};
    }
    switch (c) {
        case '>': return {Kind::Greater, at + 1};
        case '=': return {Kind::Assign, at + 1};
        case '*': return {Kind::Star, at + 1};
        case '&': return second == c ? Lexeme{Kind::AmpAmp, at + 2} : Lexeme{Kind::Amp, at + 1};
        case '|': return second == c ? Lexeme{Kind::PipePipe, at + 2} : Lexeme{Kind::Other, at + 1};
        case '-': return second == '>' ? Lexeme{Kind::Arrow, at + 2} : Lexeme{Kind::Other, at + (second == c ? 2 : 1)};
        case '+': return {Kind::Other, at + (second == c ? 2 : 1)};
        default: return {Kind::Other, at + 1};
    }
}

}  // namespace

Lexeme scan(std::string_view text, std::size_t at) {
    const char c = text[at];
    if (in_name(c) || c == '\\') {
        return is_digit(c) ? scan_number(text, at) : scan_word(text, at);
    }
    switch (c) {
        case '(': return {Kind::OpenParen, at + 1};
        case '[': return {Kind::OpenBracket, at + 1};
        case '{': return {Kind::OpenBrace, at + 1};
        case ')':
        case ']':
        case '}': return {Kind::Close, at + 1};
        case ',': return {Kind::Comma, at + 1};
        case ';': return {Kind::Semicolon, at + 1};
        case '~': return {Kind::Tilde, at + 1};
        case '<': return scan_less(text, at);
        case '"':
        case '\'': return scan_quoted(text, at);
        case '#': return {Kind::Pragma, std::min(text.find('\n', at), text.size())};
        case ':': return peek(text, at + 1) == ':' ? Lexeme{Kind::Scope, at + 2} : Lexeme{Kind::Colon, at + 1};
        case '.':
            if (is_digit(peek(text, at + 1))) {
                return scan_number(text, at);
            }
            return text.substr(at, 3) == "..." ? Lexeme{Kind::Ellipsis, at + 3} : Lexeme{Kind::Dot, at + 1};
        default: return scan_operator(text, at);
    }
}

bool is_marker(std::string_view directive) { return directive.starts_with("# ") && is_digit(peek(directive, 2)); }

Digest digest_of_tokens(std::string_view text) {
    std::string tokens;
    tokens.reserve(text.size());
    for (std::size_t at = skip_blanks(text, 0); at < text.size();) {
        const Lexeme lexeme = scan(text, at);
        const std::string_view spelling = text.substr(at, lexeme.end - at);
        if (lexeme.kind != Kind::Pragma || !(is_marker(spelling) || is_include(spelling))) {
            tokens += spelling;
            // `>>` and `.*` are read as two tokens, so their halves are joined only if they were written so.
            const bool is_half = lexeme.kind == Kind::Greater || lexeme.kind == Kind::Dot || lexeme.kind == Kind::Arrow;
            const char next = peek(text, lexeme.end);
            tokens += is_half && (next == '>' || next == '*') ? '\0' : '\n';
        }
        at = skip_blanks(text, lexeme.end);
    }
    return digest_of(tokens);
}

}  // namespace cukiln::slice
