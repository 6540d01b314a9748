#include "preprocess/reader.hpp"

namespace cukiln::preprocess {
namespace {

/// As `_Pragma` reads its operand.
std::string unquoted(const Token& string) {
    if (!string.text.starts_with('"') || !string.text.ends_with('"')) {
        throw Error("an unusual pragma");
    }
    std::string text;
    for (std::size_t at = 1; at + 1 < string.text.size(); ++at) {
        at += string.text[at] == '\\' && std::string_view("\\\"").contains(string.text.substr(at + 1, 1)) ? 1U : 0U;
        text += string.text[at];
    }
    return text;
}

/// Whether `GCC diagnostic ...` is well formed, and turns on none of the preprocessor's own warnings.
bool is_harmless_diagnostic(std::span<const Token> words) {
    if (words.size() != 4 || !words[3].text.starts_with("\"-W") || !words[3].text.ends_with('"')) {
        return words.size() == 3 && one_of(words[2].text, {"push", "pop"});
    }
    const std::string_view warning = words[3].text.substr(3);
    return words[2].text == "ignored" || (one_of(words[2].text, {"warning", "error"}) && !may_overlook(warning) &&
                                          !starts_with_any(warning, {"undef", "comment", "all"}));
}

}  // namespace

Token Reader::obey_pragma_operator(Expander& operands) {
    const bool opens = operands.next().is('(');
    const Token string = operands.next();
    if (!opens || !operands.next().is(')')) {
        throw Error("an unusual pragma");
    }
    Lexer text(symbols_, symbols_.keep(unquoted(string) + "\n"));
    const Token pragma = obey_pragma(text, lexer().line(), false);
    if (pragma.kind == Kind::End) {
        writer_.indent_to(line_start_);
    }
    return pragma;
}

Token Reader::obey_pragma(Lexer& lexer, std::uint32_t line, bool in_arguments) {
    std::vector<Token> words;
    std::string text;
    for (Token token = lexer.next(); token.kind != Kind::End; token = lexer.next()) {
        text.append(token.follows_space && !words.empty() ? " " : "").append(token.text);
        words.push_back(token);
    }
    const std::string_view first = words.empty() ? "" : words[0].text;
    const std::string_view second = first == "GCC" && words.size() > 1 ? words[1].text : "";
    if (one_of(first, {"once", "push_macro", "pop_macro"}) || one_of(second, {"system_header", "poison"})) {
        if (in_arguments || (!is_in_directive_ && one_of(first, {"once", "GCC"}))) {
            throw Error("#pragma {} in a macro", text);
        }
        writer_.indent_to(is_in_directive_ ? place_at(words[0].line, words[0].column)
                                           : place_at(line, words[0].column));
        obey_own_pragma(words);
        return {};
    }
    // GCC expands macros in these, or acts on them.
    const bool is_expanded = one_of(first, {"message", "redefine_extname"}) ||
                             (first == "omp" && symbols_[symbols_.intern("_OPENMP")].macro != nullptr);
    const bool sets_macros =
        setup_.gcc_version > 13 && (one_of(second, {"target", "optimize"}) || second.ends_with("_options"));
    const bool is_token = setup_.gcc_version > 12 && second == "diagnostic";
    if (is_expanded || sets_macros || one_of(second, {"warning", "error", "dependency"}) ||
        (is_token && (in_arguments || !is_harmless_diagnostic(words)))) {
        throw Error("#pragma {}", text);
    }
    if (is_token) {
        Token pragma = words[0];
        pragma.text = symbols_.keep("#pragma " + text);
        pragma.kind = Kind::Pragma;
        return pragma;
    }
    writer_.put_line(place_at(line), "#pragma " + text);
    return {};
}

void Reader::obey_own_pragma(std::span<const Token> words) {
    const std::string_view name = words[words[0].text == "GCC" ? 1 : 0].text;
    const std::span<const Token> operands = words.subspan(words[0].text == "GCC" ? 2 : 1);
    if (name == "poison") {
        for (const Token& operand : operands) {
            if (operand.kind != Kind::Name || symbols_[operand.name].macro != nullptr) {
                throw Error("an unusual pragma");
            }
            symbols_.change(operand.name).is_poisoned = true;
        }
    } else if (name == "once" && operands.empty() && is_in_header()) {
        headers_.mark_once(*file().header);
    } else if (name == "system_header" && operands.empty() && is_in_header()) {
        symbols_.owner = file().owner = Owner::System;
        writer_.mark(place_at(lexer().line() + 1));
    } else if (name.ends_with("_macro") && operands.size() == 3 && operands[0].is('(') && operands[2].is(')')) {
        const slice::NameId macro_name = symbols_.intern(symbols_.keep(unquoted(operands[1])));
        const auto [first, end] = pushed_macros_.equal_range(macro_name);
        if (name == "push_macro") {
            pushed_macros_.emplace(macro_name, symbols_[macro_name].macro);
        } else if (first != end) {
            // It comes back as if it were spelled here.
            const Macro* old = pushed_macros_.extract(std::prev(end)).mapped();
            Macro macro = old != nullptr ? *old : Macro{};
            for (Token& token : macro.body) {
                token.owner = symbols_.owner;
                token.is_builtin = false;
            }
            symbols_.change(macro_name).macro = old != nullptr ? symbols_.keep(std::move(macro)) : nullptr;
        }
    } else {
        throw Error("an unusual pragma");
    }
}

}  // namespace cukiln::preprocess
