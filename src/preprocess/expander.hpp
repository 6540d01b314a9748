#pragma once

#include <array>
#include <memory_resource>
#include <span>

#include "preprocess/lexer.hpp"

namespace cukiln::preprocess {

class Expander;

/// Where an expander gets the text that is not from a macro.
class Input {
public:
    Input() = default;
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    virtual Token read(bool in_arguments) = 0;
    /// Whether `read` would give `(`.
    virtual bool opens_arguments() = 0;
    /// What a built-in macro stands for. It reads its operands, if it has any. `Kind::End` for nothing.
    virtual Token expand(Builtin builtin, const Token& name, Expander& operands) = 0;
};

/// Replaces macros in a stream of tokens.
class Expander {
public:
    Expander(Symbols& symbols, Input& input, bool is_for_directive)
        : symbols_(symbols), input_(input), is_for_directive_(is_for_directive) {}

    Token next();
    Token next_unexpanded();
    /// Whether the next token is the input's own.
    bool is_at_input();
    /// Between two lines of the input, this is all that one passes on to the next.
    [[nodiscard]] bool is_after_edge() const { return gap_.has_edge(); }
    void set_after_edge(bool is_after) { gap_ = is_after ? Gap::closing() : Gap{}; }

private:
    using Tokens = std::pmr::vector<Token>;

    /// Tokens that are kept elsewhere, and the gap after the last.
    struct Run {
        std::span<const Token> tokens;
        Gap end = {};
        bool has_first_gap = true;
    };

    struct Builder {
        Tokens& tokens;
        Gap end = {};

        void add(Run run);
    };

    struct Frame {
        Run rest;
        slice::NameId macro = slice::none;
        std::uint32_t line = 0;  ///< If not 0, this and the column are those of every token.
        std::uint16_t column = 0;
        Owner owner = Owner::User;
        bool is_argument = false;
    };

    struct Argument {
        std::span<const Token> tokens;
        std::optional<Run> expanded = {};
        const Token* quoted = nullptr;
    };

    struct Call {
        std::pmr::vector<Argument> arguments;
        Frame source = {};  ///< The one that has all the arguments, if there is such.
        bool omits_variadic = false;
    };

    Token read_input();
    Token read_frame();
    void add_edge(Gap& gap, Gap edge) const { gap += is_for_directive_ ? Gap{} : edge; }
    [[nodiscard]] Gap gap_before(const Token& token) const;
    /// These two last until `memory_` is released.
    Tokens& new_tokens();
    std::span<const Token> keep(const Token& token);
    std::span<const Token> take_plain_tokens();
    void close_finished_frames();
    bool opens_arguments();
    bool expand(const Token& name);
    void expand_builtin(const Token& name, Builtin builtin);
    bool find_arguments(const Macro& macro, Call& call);
    void copy_arguments(const Macro& macro, Call& call);
    Call read_call(const Macro& macro);
    const Run& expanded(Call& call, std::size_t position);
    Run substitute(const Macro& macro, Call& call);
    void add_argument(const Macro& macro, std::size_t at, Call& call, bool opens_part, Builder& result);
    Token quoted(std::span<const Token> argument);
    Token pasted(const Token& left, const Token& right);

    Symbols& symbols_;
    Input& input_;
    bool is_for_directive_;
    std::array<std::byte, 65536> first_memory_;
    /// For one name in the input.
    std::pmr::monotonic_buffer_resource memory_{first_memory_.data(), first_memory_.size()};
    std::vector<Frame> frames_;
    Gap gap_;                         ///< Since the last token.
    bool gap_includes_next_ = false;  ///< A look ahead has taken in the next token's own gap.
    bool reads_call_ = false;
    int argument_depth_ = 0;
    Token outermost_;  ///< The name in the input that is being expanded.
    Owner owner_of_made_tokens_ = Owner::User;
    std::size_t tokens_made_ = 0;  ///< For the outermost name.
};

}  // namespace cukiln::preprocess
