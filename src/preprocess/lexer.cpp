#include "preprocess/lexer.hpp"

#include <array>
#include <utility>

#include "slice/scanner.hpp"
#include "support/text.hpp"

namespace cukiln::preprocess {
namespace {

using slice::in_name;
using slice::skip_name;

constexpr std::size_t npos = std::string_view::npos;
constexpr int cpp17 = 201703;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

/// The characters that decide where a line ends.
constexpr std::array<bool, 256> shapes_lines = [] {
    std::array<bool, 256> table{};
    for (const char c : {'\n', '/', '\\', '"', '\''}) {
        table[static_cast<unsigned char>(c)] = true;
    }
    return table;
}();

bool has_trigraph(std::string_view text) {
    for (std::size_t at = 0; (at = text.find("??", at)) != npos; ++at) {
        if (at + 2 < text.size() && std::string_view("=/'()!<>-").contains(text.substr(at + 2, 1))) {
            return true;
        }
    }
    return false;
}

bool has_direction_mark(std::string_view text) {
    for (std::size_t at = 0; (at = text.find('\xe2', at)) != npos; ++at) {
        const std::string_view rest = text.substr(at + 1, 2);
        if (one_of(rest, {"\x80\x8e", "\x80\x8f"}) || (rest >= "\x80\xaa" && rest <= "\x80\xae") ||
            (rest >= "\x81\xa6" && rest <= "\x81\xa9")) {
            return true;
        }
    }
    return false;
}

}  // namespace

std::string prepared_text(std::string bytes) {
    bytes.erase(0, bytes.size() - without_bom(bytes).size());
    if (bytes.contains("\r")) {
        bytes = replace_all(bytes, "\r\n", "\n");
    }
    // GCC warns if the last line is continued from the one before, and has no end.
    const auto goes_on = [&](std::size_t end) {
        const std::size_t last = std::string_view(bytes).substr(0, end).find_last_not_of(" \t\f\v");
        return last != npos && bytes[last] == '\\';
    };
    const bool ends_badly = goes_on(bytes.rfind('\n')) || goes_on(npos);
    if (!bytes.ends_with('\n')) {
        bytes += '\n';
    }
    if (bytes.contains("\r") || bytes.find('\0') != npos || ends_badly || has_direction_mark(bytes) ||
        bytes.contains("?\?/")) {
        throw Error("a control character, a trigraph or a last line that goes on");
    }
    return bytes;
}

std::size_t Lexer::splice_size(std::size_t at) const {
    std::size_t end = at + 1;
    while (is_blank(peek(end))) {
        ++end;
    }
    if (text_[at] != '\\' || peek(end) != '\n') {
        return 0;
    }
    if (end > at + 1) {
        symbols_->doubt("a space after a backslash");
    }
    return end + 1 - at;
}

void Lexer::pass_lines(std::size_t end) {
    const std::string_view passed = text_.substr(at_, end - at_);
    if (const std::size_t last = passed.rfind('\n'); last != npos) {
        line_ += static_cast<std::uint32_t>(std::ranges::count(passed, '\n'));
        line_start_ = at_ + last + 1;
    }
    at_ = end;
}

void Lexer::skip_comment() {
    follows_space_ = true;
    if (text_[at_ + 1] == '/') {
        for (;;) {
            const std::size_t end = text_.find('\n', at_);
            if (text_[text_.find_last_not_of(" \t\f\v", end - 1)] != '\\') {
                at_ = end;
                return;
            }
            if (symbols_->warns_of_comments) {
                symbols_->doubt("a // comment that goes on");
            }
            pass_lines(end + 1);
        }
    }
    // Slashes are rarer in comments than stars are.
    for (std::size_t slash = at_ + 3; (slash = text_.find('/', slash)) != npos; ++slash) {
        if (text_[slash - 1] == '*') {
            pass_lines(slash + 1);
            return;
        }
        if (text_[slash - 1] == '\n' && text_[text_.find_last_not_of(" \t\f\v", slash - 2)] == '\\') {
            break;
        }
        if (peek(slash + 1) == '*' && symbols_->warns_of_comments) {
            symbols_->doubt("/* in a comment");
        }
    }
    throw Error("a comment with no plain end");
}

void Lexer::skip_space() {
    for (;;) {
        const char c = text_[at_];
        if (is_blank(c)) {
            follows_space_ = true;
            ++at_;
        } else if (c == '/' && (text_[at_ + 1] == '*' || text_[at_ + 1] == '/')) {
            skip_comment();
        } else if (const std::size_t size = c == '\\' ? splice_size(at_) : 0; size > 0) {
            const auto stands_alone = [](char side) {
                return is_blank(side) || std::string_view("\n(),;{}[]").contains(side);
            };
            const char before = at_ == 0 ? '\n' : text_[at_ - 1];
            const char after = text_[at_ + size];
            if ((!stands_alone(before) && !stands_alone(after)) ||
                (before == '\n' && at_ > 1 && text_[at_ - 2] == '\\' && !is_blank(after) && after != '\n')) {
                throw Error("a backslash that may split a token");
            }
            pass_lines(at_ + size);
        } else {
            return;
        }
    }
}

std::size_t Lexer::punctuator_size() const {
    const char c = text_[at_];
    const char second = text_[at_ + 1];
    const char third = peek(at_ + 2);
    const std::size_t with_equals = second == '=' ? 2 : 1;
    bool is_digraph = false;
    switch (c) {
        case '(':
        case ')':
        case '[':
        case ']':
        case '{':
        case '}':
        case ',':
        case ';':
        case '~': return 1;
        case '?': is_digraph = has_trigraph(text_.substr(at_, 3)); break;
        case '#': return second == c ? 2 : 1;
        case '.': return second == c && third == c ? 3 : second == '*' ? 2 : 1;
        case '=':
        case '!':
        case '*':
        case '/':
        case '^': return with_equals;
        case '+':
        case '&':
        case '|': return second == c ? 2 : with_equals;
        case '-': return second == '>' ? (third == '*' ? 3 : 2) : second == c ? 2 : with_equals;
        case '>': return second == c ? (third == '=' ? 3 : 2) : with_equals;
        case '<':
            if (second == c || second == '=') {
                return third == (second == c ? '=' : '>') && (second == c || symbols_->standard > cpp17) ? 3 : 2;
            }
            is_digraph = second == '%' ||
                         (second == ':' && (third != ':' || std::string_view(":>").contains(text_.substr(at_ + 3, 1))));
            break;
        case ':':
            if (second == c) {
                return 2;
            }
            is_digraph = second == '>';
            break;
        case '%':
            if (second == '=') {
                return 2;
            }
            is_digraph = second == '>' || second == ':';
            break;
        default: throw Error("a stray character");
    }
    return is_digraph ? throw Error("a digraph or trigraph") : 1;
}

std::size_t Lexer::read_literal(Token& token) {
    const slice::Lexeme lexeme = slice::scan(text_, at_);
    const std::string_view text = text_.substr(at_, lexeme.end - at_);
    const std::size_t open = text.find_first_of("\"'");
    const bool is_raw = open > 0 && text[open - 1] == 'R';
    if (lexeme.kind != slice::Kind::Literal || text.contains(is_raw ? "\\\n" : "\\\\\n") || has_trigraph(text) ||
        (text.starts_with("u8'") && symbols_->standard < cpp17) ||
        (is_raw && skip_name(text, open + 1) != text.find('('))) {
        throw Error("an unusual literal");
    }
    token.kind = text[open] == '"' ? Kind::String : Kind::Character;
    const std::string_view suffix = text.substr(text.rfind(text[open]) + 1);
    if (suffix.empty()) {
        return lexeme.end;
    }
    if (!std::ranges::all_of(suffix, is_ascii) || suffix.contains("$")) {
        throw Error("an unusual suffix");
    }
    const bool is_users = suffix.starts_with('_') && !suffix.starts_with("__");
    const bool is_macro = !is_users && (*symbols_)[symbols_->intern(suffix)].macro != nullptr;
    if (is_macro) {
        symbols_->doubt("a macro as a literal's suffix");
    }
    return lexeme.end - (is_macro || is_digit(suffix[0]) ? suffix.size() : 0);
}

void Lexer::read_name(Token& token, std::size_t end) {
    const std::string_view text = text_.substr(at_, end - at_);
    token.kind = Kind::Name;
    token.name = symbols_->intern(text);
    const Symbol& symbol = (*symbols_)[token.name];
    if (symbol.is_poisoned || (symbol.is_only_for_variadics && !allows_variadic_names) ||
        !std::ranges::all_of(text, is_ascii)) {
        throw Error("the name {}", text);
    }
}

Token Lexer::next() {
    skip_space();
    constexpr std::size_t last_column = 4000;  // GCC stops counting soon after.
    const std::size_t column = at_ - line_start_ + 1;
    Token token{.line = line_, .column = static_cast<std::uint16_t>(column), .owner = symbols_->owner};
    const char c = text_[at_];
    if (c == '\n') {
        return token;
    }
    if (column > last_column) {
        throw Error("a very long line");
    }
    token.follows_space = std::exchange(follows_space_, false);
    std::size_t end = at_;
    if (is_digit(c) || (c == '.' && is_digit(text_[at_ + 1]))) {
        token.kind = Kind::Number;
        end = slice::scan(text_, at_).end;
        const std::string_view text = text_.substr(at_, end - at_);
        const bool has_sign = text.find_first_of("+-") != npos;
        if (!std::ranges::all_of(text, is_ascii) || text_[end] == '\'' || text.contains("$") ||
            (has_sign && text.find_first_of(symbols_->standard < cpp17 ? "'pP" : "'") != npos)) {
            throw Error("an unusual number");
        }
    } else if (end = skip_name(text_, at_);
               (text_[end] == '"' || text_[end] == '\'') && slice::scan(text_, at_).kind != slice::Kind::Name) {
        end = read_literal(token);
    } else if (end > at_) {
        read_name(token, end);
    } else {
        token.kind = Kind::Punctuator;
        end += punctuator_size();
    }
    token.text = text_.substr(at_, end - at_);
    if ((token.kind == Kind::String || token.kind == Kind::Character) && token.text.contains("\n")) {
        pass_lines(end);
        token.text = symbols_->keep(replace_all(token.text, "\\\n", ""));
    }
    at_ = end;
    return token;
}

std::optional<std::string_view> Lexer::angled_name() {
    const std::size_t close = is_at('<') ? text_.find_first_of(">\n\\", at_) : npos;
    if (close == npos || text_[close] != '>') {
        return std::nullopt;
    }
    const std::size_t first = std::exchange(at_, close + 1) + 1;
    follows_space_ = false;
    return text_.substr(first, close - first);
}

bool Lexer::is_at(char punctuator) {
    skip_space();
    if (text_[at_] == '%' && text_[at_ + 1] == ':') {
        throw Error("a digraph");
    }
    return text_[at_] == punctuator && (punctuator != '#' || text_[at_ + 1] != '#');
}

std::string_view Lexer::skipped_directive() {
    ++at_;
    skip_space();
    follows_space_ = false;
    const std::size_t first = std::exchange(at_, skip_name(text_, at_));
    return text_.substr(first, at_ - first);
}

// The quote may be inside a number, or follow the prefix of a raw string.
void Lexer::skip_literal() {
    std::size_t first = at_;
    while (first > line_start_ && in_name(text_[first - 1])) {
        --first;
    }
    slice::Lexeme lexeme = slice::scan(text_, first);
    lexeme = lexeme.end <= at_ ? slice::scan(text_, at_) : lexeme;
    if (lexeme.kind == slice::Kind::End) {
        throw Error("a quote with no end");
    }
    if (has_trigraph(text_.substr(at_, lexeme.end - at_))) {
        symbols_->doubt("a trigraph");
    }
    pass_lines(lexeme.end);
}

void Lexer::skip_line() {
    for (;;) {
        while (!shapes_lines[static_cast<unsigned char>(text_[at_])]) {
            ++at_;
        }
        const std::size_t before = at_;
        if (text_[at_] == '\n') {
            return;
        }
        if (text_[at_] == '"' || text_[at_] == '\'') {
            skip_literal();
        } else {
            skip_space();
            at_ += at_ == before ? 1 : 0;
        }
    }
}

void Lexer::leave_line() {
    line_start_ = ++at_;
    ++line_;
    follows_space_ = false;
}

}  // namespace cukiln::preprocess
