#include "preprocess/macro.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/bytes.hpp"
#include "support/text.hpp"

namespace cukiln::preprocess {
namespace {

void read_parameters(Lexer& lexer, Symbols& symbols, Macro& macro) {
    macro.takes_arguments = true;
    Token token = lexer.next();
    for (bool wants_more = !token.is(')'); wants_more; token = wants_more ? lexer.next() : token) {
        const bool is_named = token.kind == Kind::Name && !symbols[token.name].is_operator;
        if ((!is_named && token.text != "...") || std::ranges::contains(macro.parameters, token.name)) {
            throw Error("a malformed list of parameters");
        }
        macro.parameters.push_back(is_named ? token.name : symbols.intern("__VA_ARGS__"));
        token = is_named ? lexer.next() : token;
        macro.is_variadic = token.text == "...";
        lexer.allows_variadic_names = macro.is_variadic && !is_named;
        token = macro.is_variadic ? lexer.next() : token;
        wants_more = token.is(',') && !macro.is_variadic;
    }
    if (!token.is(')')) {
        throw Error("a malformed list of parameters");
    }
}

/// GCC refuses a malformed `__VA_OPT__` where it is defined.
void check_optional_parts(const Macro& macro) {
    int depth = 0;
    bool must_open = false;
    bool is_sound = true;
    for (const Token& token : macro.body) {
        const bool is_keyword = token.text == "__VA_OPT__";
        is_sound &= (!must_open || (token.is('(') && !token.pastes)) && (!is_keyword || depth == 0);
        depth += must_open || depth > 0 ? int{token.is('(')} - int{token.is(')')} : 0;
        must_open = is_keyword;
    }
    if (!is_sound || must_open || depth > 0) {
        throw Error("a malformed __VA_OPT__");
    }
}

}  // namespace

Macro read_macro(Lexer& lexer, Symbols& symbols) {
    Macro macro;
    Token token = lexer.next();
    if (token.is('(') && !token.follows_space) {
        read_parameters(lexer, symbols, macro);
        token = lexer.next();
    } else if (token.kind != Kind::End && !token.follows_space) {
        symbols.doubt("no space after a macro's name");
    }
    const auto find_parameter = [&](Token& name) {
        if (const auto found = std::ranges::find(macro.parameters, name.name); found != macro.parameters.end()) {
            name.kind = Kind::Parameter;
            name.name = static_cast<slice::NameId>(found - macro.parameters.begin());
        }
    };
    for (; token.kind != Kind::End; token = lexer.next()) {
        if (token.text == "##") {
            if (macro.body.empty() || macro.body.back().pastes) {
                throw Error("## with nothing before it");
            }
            macro.body.back().pastes = true;
            continue;
        }
        if (token.is('#') && macro.takes_arguments) {
            const bool follows_space = token.follows_space;
            token = lexer.next();
            token.follows_space = follows_space;
            token.is_quoted = true;
        }
        find_parameter(token);
        if ((token.is_quoted && token.kind != Kind::Parameter) || token.text.contains("\n")) {
            throw Error("# before no parameter, or a raw string of several lines in a macro");
        }
        token.follows_space &= !macro.body.empty();
        token.line = token.column = 0;  // Each expansion has its own.
        macro.body.push_back(token);
    }
    if (!macro.body.empty() && macro.body.back().pastes) {
        throw Error("## with nothing after it");
    }
    if (std::exchange(lexer.allows_variadic_names, false)) {
        check_optional_parts(macro);
    }
    return macro;
}

// The space around # and ## is not kept, so macros that have them never count as alike.
bool are_alike(const Macro& first, const Macro& second) {
    return std::tie(first.parameters, first.takes_arguments, first.is_variadic) ==
               std::tie(second.parameters, second.takes_arguments, second.is_variadic) &&
           std::ranges::equal(first.body, second.body, [](const Token& a, const Token& b) {
               return a.text == b.text && a.follows_space == b.follows_space && !a.pastes && !b.pastes &&
                      !a.is_quoted && !b.is_quoted;
           });
}

void put_macro(std::string& bytes, const Macro& macro, const Symbols& symbols) {
    put_varint(bytes, std::to_underlying(macro.builtin));
    put_flags(bytes, {macro.takes_arguments, macro.is_variadic});
    put_varint(bytes, macro.parameters.size());
    for (const slice::NameId parameter : macro.parameters) {
        put_text(bytes, symbols.spelling(parameter));
    }
    put_varint(bytes, macro.body.size());
    for (const Token& token : macro.body) {
        put_text(bytes, token.text);
        put_varint(bytes, std::to_underlying(token.kind));
        put_varint(bytes, std::to_underlying(token.owner));
        put_flags(bytes, {token.follows_space, token.is_builtin, token.pastes, token.is_quoted});
        if (token.kind == Kind::Parameter) {
            put_varint(bytes, token.name);
        }
    }
}

Macro take_macro(std::string_view& bytes, Symbols& symbols) {
    Macro macro{.builtin = static_cast<Builtin>(take_varint(bytes))};
    const auto [takes_arguments, is_variadic] = take_flags<2>(bytes);
    macro.takes_arguments = takes_arguments;
    macro.is_variadic = is_variadic;
    macro.parameters.resize(take_varint(bytes));
    for (slice::NameId& parameter : macro.parameters) {
        parameter = symbols.intern(take_text(bytes));
    }
    macro.body.resize(take_varint(bytes));
    for (Token& token : macro.body) {
        token.text = take_text(bytes);
        token.kind = static_cast<Kind>(take_varint(bytes));
        token.owner = static_cast<Owner>(take_varint(bytes));
        const auto [follows_space, is_builtin, pastes, is_quoted] = take_flags<4>(bytes);
        token.follows_space = follows_space;
        token.is_builtin = is_builtin;
        token.pastes = pastes;
        token.is_quoted = is_quoted;
        token.name = token.kind == Kind::Parameter ? static_cast<slice::NameId>(take_varint(bytes))
                     : token.kind == Kind::Name    ? symbols.intern(token.text)
                                                   : slice::none;
    }
    return macro;
}

}  // namespace cukiln::preprocess
