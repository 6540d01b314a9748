#pragma once

#include <optional>

#include "preprocess/symbols.hpp"

namespace cukiln::preprocess {

/// Reads source text a logical line at a time. A copy keeps its place, which serves to look ahead.
class Lexer {
public:
    /// The text ends with a newline, and outlives the tokens.
    Lexer(Symbols& symbols, std::string_view text) : symbols_(&symbols), text_(text) {}

    /// `Kind::End` at the end of the line, again and again.
    Token next();
    /// Reads `<name>` if it comes next.
    std::optional<std::string_view> angled_name();
    /// Passes the rest of the line as text that `#if` has left out.
    void skip_line();
    /// From the end of a line to the start of the next.
    void leave_line();
    /// Whether the next token on the line is this one.
    bool is_at(char punctuator);
    /// The name after `#`, in text that is left out. Empty if there is none.
    std::string_view skipped_directive();

    [[nodiscard]] bool at_end() const { return at_ == text_.size(); }
    [[nodiscard]] std::uint32_t line() const { return line_; }
    [[nodiscard]] std::string_view text() const { return text_; }

    bool allows_variadic_names = false;

private:
    [[nodiscard]] char peek(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
    [[nodiscard]] std::size_t splice_size(std::size_t at) const;
    void pass_lines(std::size_t end);
    void skip_space();
    void skip_comment();
    void skip_literal();
    [[nodiscard]] std::size_t punctuator_size() const;
    std::size_t read_literal(Token& token);
    void read_name(Token& token, std::size_t end);

    Symbols* symbols_;
    std::string_view text_;
    std::size_t at_ = 0;
    std::size_t line_start_ = 0;
    std::uint32_t line_ = 1;
    bool follows_space_ = false;
};

/// A file's bytes as a lexer needs them. Throws if they hold what changes how all text is read.
std::string prepared_text(std::string bytes);

}  // namespace cukiln::preprocess
