// Expansions wait on a stack of frames, and a macro is spent until its frame is closed. That happens only when a token
// beyond the frame is needed, so a call may take its name from one frame and its arguments from those below.

#include "preprocess/expander.hpp"

#include <utility>

#include "support/text.hpp"

namespace cukiln::preprocess {
namespace {

constexpr int deepest_argument = 200;
constexpr std::size_t most_tokens_from_one_name = 4'000'000;

bool follows_paste(const Macro& macro, std::size_t at) { return at > 0 && macro.body[at - 1].pastes; }

/// The position of the `)` that ends the `__VA_OPT__` at `at`.
std::size_t end_of_optional_part(const Macro& macro, std::size_t at) {
    std::size_t end = at + 1;
    for (int depth = 1; depth > 0;) {
        ++end;
        depth += int{macro.body[end].is('(')} - int{macro.body[end].is(')')};
    }
    if (follows_paste(macro, at) || follows_paste(macro, end) || macro.body[end].pastes) {
        throw Error("## beside __VA_OPT__");
    }
    return end;
}

/// Follows the tokens of a call, from after its `(`.
class ArgumentEnds {
public:
    explicit ArgumentEnds(const Macro& macro)
        : commas_left_(macro.is_variadic ? macro.parameters.size() - 1 : std::string::npos) {}

    bool is_at(const Token& token) {
        if (token.kind != Kind::Punctuator) {
            return false;
        }
        depth_ += int{token.text[0] == '('} - int{token.text[0] == ')'};
        const bool is_comma = depth_ == 0 && token.text[0] == ',' && commas_left_ > 0;
        commas_left_ -= is_comma ? 1 : 0;
        return is_comma || is_done();
    }
    [[nodiscard]] bool is_done() const { return depth_ < 0; }

private:
    std::size_t commas_left_;
    int depth_ = 0;
};

}  // namespace

void Expander::Builder::add(Run run) {
    if (!run.tokens.empty()) {
        const std::size_t first = tokens.size();
        tokens.append_range(run.tokens);
        tokens[first].gap = std::exchange(end, {}) += run.has_first_gap ? run.tokens[0].gap : Gap{};
    }
    end += run.end;
}

Expander::Tokens& Expander::new_tokens() { return *std::pmr::polymorphic_allocator<>(&memory_).new_object<Tokens>(); }

std::span<const Token> Expander::keep(const Token& token) {
    return {std::pmr::polymorphic_allocator<>(&memory_).new_object<Token>(token), 1};
}

Gap Expander::gap_before(const Token& token) const {
    Gap gap = token.gap;
    add_edge(gap, token.pastes ? Gap::opening(token.follows_space) : Gap{});
    return gap;
}

void Expander::close_finished_frames() {
    while (!frames_.empty() && frames_.back().rest.tokens.empty() && !frames_.back().is_argument) {
        const Frame& frame = frames_.back();
        gap_ += frame.rest.end;
        add_edge(gap_, Gap::closing());
        if (frame.macro != slice::none) {
            symbols_[frame.macro].is_expanding = false;
        }
        frames_.pop_back();
    }
}

bool Expander::is_at_input() {
    close_finished_frames();
    return frames_.empty();
}

Token Expander::read_input() {
    Token token = input_.read(reads_call_);
    owner_of_made_tokens_ = symbols_.owner;
    if (token.starts_line && !reads_call_) {
        gap_.forget_wishes();
    }
    gap_includes_next_ = false;
    return token;
}

Token Expander::read_frame() {
    Frame& frame = frames_.back();
    std::span<const Token>& rest = frame.rest.tokens;
    const auto take = [&]() -> const Token& { return std::exchange(rest, rest.subspan(1)).front(); };
    Token token = rest.empty() ? Token{} : take();
    gap_ += std::exchange(gap_includes_next_, false) ? Gap{} : gap_before(token);
    if (frame.line != 0) {
        token.line = frame.line;
        token.column = frame.column;
        token.owner = token.owner == Owner::OfMacroName ? frame.owner : token.owner;
    }
    if (token.pastes) {
        while (token.pastes) {
            token = pasted(token, take());
        }
        frames_.emplace_back();  // For the edge after it.
    }
    return token;
}

Token Expander::next_unexpanded() {
    Token token = is_at_input() ? read_input() : read_frame();
    token.gap = std::exchange(gap_, {});
    if (token.kind == Kind::Name && symbols_[token.name].is_expanding) {
        token.is_spent = true;
    }
    return token;
}

// NOLINTBEGIN(misc-no-recursion): as deep as arguments nest, which has a limit.
Token Expander::next() {
    Token token = next_unexpanded();
    while (token.kind == Kind::Name && !token.is_spent && symbols_[token.name].macro != nullptr && expand(token)) {
        token = next_unexpanded();
    }
    return token;
}

// Of the edges that it looks past, only a wish for a space remains.
bool Expander::opens_arguments() {
    const bool is_inside = !is_at_input();
    const Token* next = is_inside && !frames_.back().rest.tokens.empty() ? frames_.back().rest.tokens.data() : nullptr;
    if (is_inside ? next != nullptr && next->is('(') : input_.opens_arguments()) {
        return true;
    }
    gap_ += next != nullptr ? gap_before(*next) : Gap{};
    gap_includes_next_ = true;
    if (gap_.has_edge()) {
        gap_ = gap_.outcome() == Gap::Wish::Space ? Gap::opening(true) : Gap{};
        gap_ += Gap::closing();
    }
    return false;
}

bool Expander::expand(const Token& name) {
    const Macro& macro = *symbols_[name.name].macro;
    if (frames_.empty()) {
        outermost_ = name;
        tokens_made_ = 0;
        memory_.release();
    }
    Gap before = name.gap;
    if (macro.builtin != Builtin::None) {
        if (macro.builtin == Builtin::Pragma && (is_for_directive_ || argument_depth_ > 0)) {
            return false;
        }
        expand_builtin(name, macro.builtin);
        if (frames_.back().rest.tokens.empty()) {
            before.forget_wishes();  // A pragma has been written, on a line of its own.
        }
    } else if (macro.takes_arguments && !opens_arguments()) {
        return false;
    } else {
        Run body{macro.body};
        if (macro.takes_arguments) {
            Call call = read_call(macro);
            body = substitute(macro, call);
        }
        frames_.push_back({body, name.name, name.line, name.column, name.owner});
    }
    symbols_[name.name].is_expanding = macro.builtin == Builtin::None;
    add_edge(gap_ = before, Gap::opening(name.follows_space));
    if (tokens_made_ += frames_.back().rest.tokens.size() + 1; tokens_made_ > most_tokens_from_one_name) {
        throw Error("a very large expansion");
    }
    return true;
}

void Expander::expand_builtin(const Token& name, Builtin builtin) {
    Token placed = name;
    if (const Macro* outer = symbols_[outermost_.name].macro; outer == nullptr || !outer->takes_arguments) {
        placed.line = outermost_.line;  // Even in an argument that is on a later line.
    }
    Token token = input_.expand(builtin, placed, *this);
    token.line = name.line;
    token.column = name.column;
    token.owner = name.owner;
    token.is_builtin = !frames_.empty();
    owner_of_made_tokens_ = builtin == Builtin::Pragma ? owner_of_made_tokens_ : name.owner;
    frames_.push_back({{keep(token).first(token.kind == Kind::End ? 0 : 1)}});
}

// Most calls lie within one frame, where their arguments can stay.
bool Expander::find_arguments(const Macro& macro, Call& call) {
    const std::span<const Token> rest = frames_.empty() ? std::span<const Token>{} : frames_.back().rest.tokens;
    ArgumentEnds ends(macro);
    for (std::size_t first = 0, at = 0; at < rest.size() && !rest[at].pastes && rest[at].owner != Owner::OfMacroName;
         ++at) {
        if (ends.is_at(rest[at])) {
            call.arguments.push_back({rest.subspan(first, at - first)});
            first = at + 1;
        }
        if (ends.is_done()) {
            frames_.back().rest.tokens = rest.subspan(first);
            call.source = frames_.back();
            return true;
        }
    }
    call.arguments.clear();
    return false;
}

void Expander::copy_arguments(const Macro& macro, Call& call) {
    Tokens* tokens = &new_tokens();
    for (ArgumentEnds ends(macro); !ends.is_done();) {
        Token token = next_unexpanded();
        if (token.kind == Kind::End) {
            throw Error("a macro call with no end");
        }
        token.follows_space |= token.starts_line;
        if (ends.is_at(token)) {
            call.arguments.push_back({*std::exchange(tokens, &new_tokens())});
        } else {
            tokens->push_back(token);
        }
    }
}

Expander::Call Expander::read_call(const Macro& macro) {
    Call call{std::pmr::vector<Argument>(&memory_)};
    call.arguments.reserve(macro.parameters.size());
    reads_call_ = true;
    next_unexpanded();
    if (!find_arguments(macro, call)) {
        copy_arguments(macro, call);
    }
    reads_call_ = false;
    const bool is_empty = call.arguments.size() == 1 && call.arguments[0].tokens.empty();
    if (macro.is_variadic && call.arguments.size() + 1 == macro.parameters.size()) {
        call.arguments.emplace_back();
        call.omits_variadic = true;
    } else {
        call.omits_variadic = macro.is_variadic && is_empty && !symbols_.is_strict;
    }
    if (call.arguments.size() != macro.parameters.size() && !(is_empty && macro.parameters.empty())) {
        throw Error("a macro call with the wrong number of arguments");
    }
    return call;
}

std::span<const Token> Expander::take_plain_tokens() {
    std::span<const Token>& rest = frames_.back().rest.tokens;
    const auto end = std::ranges::find_if(rest, [&](const Token& token) {
        return token.pastes || token.owner == Owner::OfMacroName ||
               (token.kind == Kind::Name && !token.is_spent && symbols_[token.name].macro != nullptr);
    });
    return {std::exchange(rest, {end, rest.end()}).begin(), end};
}

const Expander::Run& Expander::expanded(Call& call, std::size_t position) {
    Argument& argument = call.arguments[position];
    if (argument.expanded) {
        return *argument.expanded;
    }
    if (++argument_depth_ > deepest_argument) {
        throw Error("very deeply nested macro calls");
    }
    frames_.push_back(
        {.rest = {argument.tokens}, .line = call.source.line, .column = call.source.column, .is_argument = true});
    Run run{.tokens = take_plain_tokens(), .has_first_gap = false};
    if (run.tokens.size() < argument.tokens.size()) {
        Builder result{new_tokens()};
        result.tokens.reserve(argument.tokens.size());
        result.add(run);
        gap_ = {};
        gap_includes_next_ = run.tokens.empty();
        Token token = next();
        for (; token.kind != Kind::End; token = next()) {
            result.tokens.push_back(token);
            result.add({gap_includes_next_ ? std::span<const Token>{} : take_plain_tokens()});
        }
        run = {result.tokens, token.gap};
    }
    frames_.pop_back();
    --argument_depth_;
    return argument.expanded.emplace(run);
}

Expander::Run Expander::substitute(const Macro& macro, Call& call) {
    // Arguments are prepared in the order of their first use, which __COUNTER__ shows.
    std::size_t size = macro.body.size();
    for (std::size_t at = 0; at < macro.body.size(); ++at) {
        if (const Token& token = macro.body[at]; token.kind == Kind::Parameter) {
            Argument& argument = call.arguments[token.name];
            if (!token.is_quoted) {
                size += (token.pastes || follows_paste(macro, at) ? argument.tokens : expanded(call, token.name).tokens)
                            .size();
            } else if (argument.quoted == nullptr) {
                argument.quoted = keep(quoted(argument.tokens)).data();
            }
        }
    }
    Builder result{new_tokens()};
    result.tokens.reserve(std::min(size, most_tokens_from_one_name));
    std::size_t part_end = macro.body.size();
    bool opens_part = false;
    for (std::size_t at = 0; at < macro.body.size(); ++at) {
        const Token& token = macro.body[at];
        if (at == part_end) {
            result.end += Gap::closing();
        } else if (token.kind == Kind::Parameter) {
            add_argument(macro, at, call, opens_part, result);
        } else if (token.kind == Kind::Name && symbols_[token.name].is_only_for_variadics) {
            part_end = end_of_optional_part(macro, at);
            result.end += at > 0 ? Gap::opening(token.follows_space) : Gap{};
            opens_part = at > 0;
            at = expanded(call, macro.parameters.size() - 1).tokens.empty() ? part_end - 1 : at + 1;
            continue;
        } else {
            result.tokens.emplace_back(token).gap = std::exchange(result.end, {});
        }
        opens_part = false;
    }
    return {result.tokens, result.end};
}

void Expander::add_argument(const Macro& macro, std::size_t at, Call& call, bool opens_part, Builder& result) {
    const Token& parameter = macro.body[at];
    const Argument& argument = call.arguments[parameter.name];
    Run run = parameter.is_quoted                            ? Run{{argument.quoted, 1}}
              : parameter.pastes || follows_paste(macro, at) ? Run{.tokens = argument.tokens, .has_first_gap = false}
                                                             : expanded(call, parameter.name);
    if (follows_paste(macro, at) && !parameter.pastes && !parameter.is_quoted && !result.tokens.empty() &&
        !result.end.has_edge()) {
        // In GNU's `, ## __VA_ARGS__`, nothing is pasted, and the comma goes if the arguments are left out.
        const bool is_optional_comma =
            result.tokens.back().is(',') && macro.is_variadic && parameter.name + 1 == macro.parameters.size();
        if (is_optional_comma && call.omits_variadic) {
            result.end = result.tokens.back().gap;
            result.tokens.pop_back();
        } else if (is_optional_comma || run.tokens.empty()) {
            result.tokens.back().pastes = false;
        }
    }
    if (opens_part) {
        run = {run.tokens, run.tokens.empty() ? Gap{} : run.end, false};
    } else if (at > 0 && !follows_paste(macro, at)) {
        result.end += Gap::opening(parameter.follows_space);
    }
    result.add(run);
    if (!parameter.pastes) {
        add_edge(result.end, Gap::closing());
    } else if (!run.tokens.empty()) {
        result.tokens.back().pastes = true;
    }
}

Token Expander::quoted(std::span<const Token> argument) {
    std::string text = "\"";
    for (const Token& token : argument) {
        text += text.size() > 1 && token.wants_space() ? " " : "";
        for (const char c : token.text) {
            text += c == '"' || c == '\\' || c == '\n' ? "\\" : "";
            text += c == '\n' ? 'n' : c;
        }
    }
    return {.text = symbols_.keep(text + '"'), .kind = Kind::String, .owner = owner_of_made_tokens_};
}

Token Expander::pasted(const Token& left, const Token& right) {
    const std::string_view line = symbols_.keep(std::string(left.text).append(right.text) + '\n');
    const Token made = left.is('/') && !right.is('=') ? Token{} : Lexer(symbols_, line).next();
    if (made.text.size() + 1 != line.size()) {
        throw Error("## that gives no token");
    }
    Token token = left;
    token.text = made.text;
    token.name = made.name;
    token.kind = made.kind;
    token.is_spent = false;
    token.pastes = right.pastes;
    owner_of_made_tokens_ = symbols_.owner;
    return token;
}
// NOLINTEND(misc-no-recursion)

}  // namespace cukiln::preprocess
