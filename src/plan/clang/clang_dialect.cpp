#include "plan/clang/clang_dialect.hpp"

#include <array>
#include <map>

#include "slice/scanner.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::plan {
namespace {

using slice::Kind;

struct Token {
    Kind kind = Kind::End;
    std::string_view text;
};

/// For each offset, how much to remove there and what to put in.
using Edits = std::map<std::size_t, std::pair<std::size_t, std::string>>;

/// The tokens from `at` to the end of the statement, less line markers. None if it is not a simple one.
std::vector<Token> statement_at(std::string_view text, std::size_t at) {
    constexpr std::size_t most_tokens = 8192;
    std::vector<Token> tokens;
    while ((at = slice::skip_blanks(text, at)) < text.size() && tokens.size() < most_tokens) {
        const slice::Lexeme lexeme = slice::scan(text, at);
        if (lexeme.kind == Kind::Semicolon) {
            return tokens;
        }
        if (lexeme.kind == Kind::End || lexeme.kind == Kind::OpenBrace) {
            break;
        }
        if (lexeme.kind != Kind::Pragma) {
            tokens.push_back({lexeme.kind, text.substr(at, lexeme.end - at)});
        }
        at = lexeme.end;
    }
    return {};
}

std::size_t offset_in(std::string_view text, const Token& token) {
    return static_cast<std::size_t>(token.text.data() - text.data());
}

bool is_string(const Token& token) { return token.kind == Kind::Literal && token.text.ends_with('"'); }

/// An operand is `%0`, or `%n0` with a modifier of one letter. Any other name after `%` is a register's.
void escape_registers(std::string_view text, const Token& literal, Edits& edits) {
    const std::string_view body = literal.text;
    for (std::size_t at = 0; (at = body.find('%', at)) != std::string_view::npos; at += 2) {
        const std::string_view name = body.substr(at + 1, slice::skip_name(body, at + 1) - at - 1);
        const bool is_operand = name.empty() || is_digit(name[0]) || body[at + 2] == '[' ||
                                (name.size() > 1 && is_digit(name[1]) && !one_of(name.substr(0, 1), {"r", "f", "p"}));
        if (!is_operand) {
            edits[offset_in(text, literal) + at] = {0, "%"};
        }
    }
}

void rewrite_assembly(std::string_view text, const std::vector<Token>& tokens, Edits& edits) {
    const auto open = std::ranges::find(tokens, Kind::OpenParen, &Token::kind);
    const auto operands = open == tokens.end() ? open : std::find_if_not(open + 1, tokens.end(), is_string);
    if (operands == tokens.end() || (operands->kind != Kind::Colon && operands->kind != Kind::Scope)) {
        return;  // Without operands, `%` is an ordinary character.
    }
    std::for_each(open + 1, operands, [&](const Token& literal) { escape_registers(text, literal, edits); });
    for (auto at = operands + 1; at != tokens.end(); ++at) {
        if (is_string(*at) && (at - 1)->text == ")") {
            edits[offset_in(text, *at)] = {0, ","};
        }
    }
}

/// `tokens` follow the attribute, and read `TYPE name` or `TYPE name[N]`, with more names after commas.
void rewrite_shared(std::string_view text, const std::vector<Token>& tokens, Edits& edits) {
    std::string type;
    std::vector<std::string> declarators;
    int depth = 0;
    for (auto at = tokens.begin(); at != tokens.end(); ++at) {
        const Kind next = at + 1 == tokens.end() ? Kind::Comma : (at + 1)->kind;
        const bool is_name = at->kind == Kind::Name && (next == Kind::Comma || next == Kind::OpenBracket);
        if (depth == 0 && (at->kind == Kind::Assign ||
                           one_of(at->text, {"*", "&", "static", "extern", "__attribute__", "alignas"}))) {
            return;
        }
        if (depth == 0 && is_name) {
            declarators.emplace_back();
        }
        if (depth > 0 || at->kind != Kind::Comma) {
            (declarators.empty() ? type : declarators.back()).append(at->text).append(" ");
        }
        depth += one_of(at->text, {"<", "(", "["}) ? 1 : one_of(at->text, {">", ")", "]"}) ? -1 : 0;
    }
    const std::string name = lower_case(type);
    if (declarators.empty() || !(name.contains("barrier") || name.contains("pipeline_shared_state"))) {
        return;
    }
    std::string code;
    for (const std::string& declarator : declarators) {
        const std::string_view variable = std::string_view(declarator).substr(0, declarator.find(' '));
        code += formatted("{}__cukiln_unconstructed<{}{}> __cukiln_{}; auto& {} = __cukiln_{}.get()",
                          code.empty() ? "" : "; __attribute__((shared)) ", type, declarator.substr(variable.size()),
                          variable, variable, variable);
    }
    const std::size_t first = offset_in(text, tokens.front());
    const std::string_view old = text.substr(first, offset_in(text, tokens.back()) + tokens.back().text.size() - first);
    edits[first] = {old.size(), code.append(count_of(old, "\n"), '\n')};
}

/// The last few tokens, the newest first.
using Recent = std::array<std::string_view, 7>;

/// nvcc takes a cast pointer to be aligned for its new type, which makes `*(float4*)&array[i]` one instruction.
/// Clang keeps the alignment that it knows of the array, unless the operand is something that it does not look into,
/// such as a unary plus. `next` is where the text after the newest token starts.
void rewrite_cast(std::string_view text, std::size_t next, const Recent& recent, Edits& edits) {
    const auto is_vector = [](std::string_view name) {
        return name.size() > 3 && one_of(name.substr(name.size() - 1), {"2", "4"});
    };
    const auto is_name = [](std::string_view word) { return !word.empty() && slice::in_name(word[0]); };
    const std::string_view operand = text.substr(slice::skip_blanks(text, next));
    const bool takes_address = operand.starts_with('&');
    if (recent[0] == ")" && recent[1] == "*" && is_name(recent[2])) {
        const std::size_t open = recent[3] == "const" ? 4 : 3;
        const bool is_cast = recent[open] == "(" && one_of(recent[open + 1], {"*", "=", "return", "("});
        const bool has_operand =
            takes_address || (is_vector(recent[2]) && operand.starts_with('(') && !operand.starts_with("(nullptr"));
        if (is_cast && has_operand) {
            edits[next] = {0, "+"};
        }
    } else if (recent[0] == "(" && recent[1] == ">" && recent[2] == "*" && (takes_address || is_vector(recent[3])) &&
               recent[recent[4] == "const" ? 6 : 5] == "reinterpret_cast") {
        edits[next] = {0, "+ "};
    }
}

}  // namespace

std::string in_clang_dialect(std::string_view text, bool for_device) {
    constexpr std::string_view shared = "__attribute__((shared))";
    Edits edits;
    Recent recent;
    bool in_half_header = false;
    for (std::size_t at = 0; (at = slice::skip_blanks(text, at)) < text.size();) {
        const std::size_t end = std::max(slice::scan(text, at).end, at + 1);
        const std::string_view word = text.substr(at, end - at);
        if (word.starts_with("# ")) {
            in_half_header = word.contains("/cuda_fp16.hpp\"") || word.contains("/cuda_bf16.hpp\"");
        } else if (in_half_header && one_of(word, {"ptr", "address"}) && recent[0] == "(" && recent[1] == "\"r\"") {
            // These two headers take every Windows compiler but MSVC to have 32-bit pointers.
            edits[offset_in(text, {Kind::Literal, recent[1]})] = {recent[1].size(), "\"l\""};
        } else if (one_of(word, {"__make_signed", "__make_unsigned"}) && !text.substr(end).starts_with('(')) {
            // libstdc++'s classes of these names would switch off the builtins, which libcu++ has already chosen.
            edits[at] = {0, "__cukiln"};
        } else if (word == "=" && recent[1] == "*" && recent[2] == "void" &&
                   starts_with_any(text.substr(end), {" ::GetProcAddress(", " GetProcAddress("})) {
            edits[end] = {0, "(void*)"};  // libcu++ leaves this conversion to MSVC.
        } else if (one_of(word, {"asm", "__asm", "__asm__"})) {
            rewrite_assembly(text, statement_at(text, end), edits);
        } else if (word == "__attribute__" && text.substr(at).starts_with(shared) && recent[0] != "extern") {
            rewrite_shared(text, statement_at(text, at + shared.size()), edits);
        }
        std::shift_right(recent.begin(), recent.end(), 1);
        recent[0] = word;
        if (for_device) {
            rewrite_cast(text, end, recent, edits);
        }
        at = end;
    }
    std::string rewritten;
    std::size_t copied = 0;
    for (const auto& [offset, edit] : edits) {
        if (offset >= copied) {
            rewritten.append(text.substr(copied, offset - copied)).append(edit.second);
            copied = offset + edit.first;
        }
    }
    return rewritten.append(text.substr(copied));
}

}  // namespace cukiln::plan
