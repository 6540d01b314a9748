#pragma once

#include "preprocess/expander.hpp"
#include "preprocess/headers.hpp"
#include "preprocess/recordings.hpp"
#include "preprocess/writer.hpp"

namespace cukiln::preprocess {

/// Walks through a source file and all that it includes, and obeys their directives.
class Reader final : public Input {
public:
    explicit Reader(const Setup& setup)
        : setup_(setup), headers_(setup.folders, symbols_), writer_(setup.gcc_version) {}

    Result run() &&;

    Token read(bool in_arguments) override;
    bool opens_arguments() override;
    Token expand(Builtin builtin, const Token& name, Expander& operands) override;

private:
    struct Conditional {
        bool was_taken = false;
        bool has_else = false;
    };

    /// How far a file fits the shape of one `#ifndef` around everything.
    enum class Guard : std::uint8_t { MayStart, Open, Closed, None };

    struct File {
        Header* header;
        Lexer lexer;
        Owner owner;
        std::vector<Conditional> conditionals = {};
        Guard guard = Guard::MayStart;
        slice::NameId guard_name = slice::none;
    };

    struct HeaderName {
        std::string text;
        bool is_angled = false;
    };

    File& file() { return files_.back(); }
    Lexer& lexer() { return file().lexer; }
    [[nodiscard]] bool is_in_header() const { return files_.size() > 1 || !has_reached_source_; }
    [[nodiscard]] bool is_outside_headers() const { return files_.size() == (has_reached_source_ ? 1 : 0); }
    /// Whether there is no state that a recording lacks.
    [[nodiscard]] bool is_at_rest() const { return pushed_macros_.empty() && open_builtins_ == 0; }
    Place place_at(std::uint32_t line, std::uint16_t column = 0) {
        return {file().header->path, line, file().owner, column};
    }
    [[nodiscard]] Carry carry() const { return {text_->is_after_edge(), writer_.is_in_system_text(), counter_}; }
    /// For all but the directives of a guard.
    void note_content() { file().guard = file().guard == Guard::Open ? Guard::Open : Guard::None; }

    // reader.cpp
    void define_from_probe();
    void write_whole(Header& header, bool is_main);
    bool enter(Header& header, const Place& from);
    bool replay(const Header& header);
    void leave();
    /// Passes blank lines, directives and the ends of files. Returns the end or a pragma, if one comes before any text.
    std::optional<Token> go_to_text(bool in_arguments);
    Token read_first_on_line(bool in_arguments);
    HeaderName read_header_name(Expander& line);
    Header* find(const HeaderName& name, bool is_next);
    Token expand_builtin(Builtin builtin, const Token& name, Expander& operands);
    std::string read_question(const Token& name, Expander& operands);

    // directives.cpp and pragmas.cpp. A pragma may leave a token.
    Token obey_directive(bool in_arguments);
    void end_directive();
    Token read_macro_name(Lexer& lexer);
    void define(Lexer& lexer, bool is_predefined);
    void undefine(Lexer& lexer);
    void include(std::string_view directive, std::uint32_t line);
    bool test(std::string_view directive);
    void open_conditional(std::string_view directive);
    bool continue_conditional(std::string_view directive);
    void skip_branches();
    Token obey_pragma(Lexer& lexer, std::uint32_t line, bool in_arguments);
    Token obey_pragma_operator(Expander& operands);
    void obey_own_pragma(std::span<const Token> words);

    const Setup& setup_;
    Symbols symbols_;
    Headers headers_;
    Writer writer_;
    Recordings recordings_{setup_.memory, symbols_, headers_};
    Expander* text_ = nullptr;  ///< The one whose tokens go to the writer.
    std::deque<File> files_;
    std::multimap<slice::NameId, const Macro*> pushed_macros_;
    bool has_reached_source_ = false;  ///< The headers of `-include` come before it.
    bool is_in_line_ = false;
    bool is_in_directive_ = false;
    int open_builtins_ = 0;  ///< Those whose operands are being read.
    bool has_looked_past_line_ = false;
    Place line_start_;  ///< GCC resumes here after `_Pragma`.
    int counter_ = 0;
    std::size_t passage_start_ = 0;
    std::size_t replayed_size_ = 0;
};

}  // namespace cukiln::preprocess
