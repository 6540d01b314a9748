#pragma once

#include <string>
#include <utility>

#include "preprocess/token.hpp"

namespace cukiln::preprocess {

struct Place {
    std::string_view file;
    std::uint32_t line = 0;
    Owner owner = Owner::User;
    std::uint16_t column = 0;
};

/// Lays tokens out as `gcc -E` does. The layout matters: compilers quote it in messages, take columns for debuggers
/// from it, and are silent about what its markers call a system header's.
class Writer {
public:
    explicit Writer(int gcc_version) : notes_every_owner_(gcc_version > 12) {}

    /// Writes a line marker. `flag` is " 1" on entering a file, and " 2" on returning to it.
    void mark(const Place& place, std::string_view flag = "");
    /// Goes to the start of a line. Returns whether that took a marker.
    bool go_to(const Place& place);
    /// Goes to a line, and to just before the place's column.
    bool indent_to(const Place& place);
    void put_line(const Place& place, std::string_view text);
    void put(const Token& token, std::string_view file);

    /// Ends the line, and gives the text from that size on. A marker must come next.
    std::string_view end_passage(std::size_t start);
    /// Repeats such a text.
    void put_passage(std::string_view text, bool ends_in_system_text);
    [[nodiscard]] bool is_in_system_text() const { return is_in_system_text_; }

    [[nodiscard]] std::size_t size() const { return text_.size(); }
    std::string finish() &&;

private:
    bool notes_every_owner_;  ///< Or only where a change of owner takes a marker of its own.
    std::string text_;
    std::string_view file_;
    std::uint32_t line_ = 0;
    bool is_line_open_ = false;
    bool is_in_system_text_ = false;
    Token previous_;
};

}  // namespace cukiln::preprocess
