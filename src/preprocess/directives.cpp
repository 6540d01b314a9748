#include "preprocess/condition.hpp"
#include "preprocess/macro.hpp"
#include "preprocess/reader.hpp"
#include "support/format.hpp"

namespace cukiln::preprocess {
namespace {

bool opens_conditional(std::string_view directive) { return one_of(directive, {"if", "ifdef", "ifndef"}); }

bool continues_conditional(std::string_view directive) {
    return one_of(directive, {"endif", "else", "elif", "elifdef", "elifndef"});
}

/// The X of `#ifndef X`, `#if !defined X` or `#if !defined(X)`, if that is all there is on the line.
slice::NameId guard_in(std::string_view directive, Lexer rest) {
    if (directive == "ifdef" || (directive == "if" && !(rest.next().is('!') && rest.next().text == "defined"))) {
        return slice::none;
    }
    Token name = rest.next();
    const bool is_enclosed = name.is('(');
    name = is_enclosed ? rest.next() : name;
    return (!is_enclosed || rest.next().is(')')) && (directive == "ifndef" || rest.is_at('\n')) ? name.name
                                                                                                : slice::none;
}

/// GCC warns of any change to these.
bool is_protected(std::string_view name) {
    return name.starts_with("__STDC_") &&
           !one_of(name, {"__STDC_FORMAT_MACROS", "__STDC_LIMIT_MACROS", "__STDC_CONSTANT_MACROS"});
}

}  // namespace

Token Reader::obey_directive(bool in_arguments) {
    Token pragma;
    const std::uint32_t line = lexer().next().line;
    const Token name = lexer().next();
    const std::string_view directive = name.text;
    is_in_directive_ = true;
    if (opens_conditional(directive)) {
        open_conditional(directive);
    } else if (continues_conditional(directive)) {
        if (!continue_conditional(directive)) {
            skip_branches();
        }
    } else if (name.kind == Kind::End) {
        end_directive();
    } else if (note_content(); directive == "pragma") {
        pragma = obey_pragma(lexer(), line, in_arguments);
        end_directive();
    } else if (!in_arguments && one_of(directive, {"define", "undef"})) {
        directive == "define" ? define(lexer(), false) : undefine(lexer());
        end_directive();
    } else if (!in_arguments && one_of(directive, {"include", "include_next"})) {
        include(directive, line);
    } else {
        throw Error("#{}", directive);
    }
    is_in_directive_ = false;
    return pragma;
}

void Reader::end_directive() {
    if (!lexer().is_at('\n')) {
        symbols_.doubt("more text after a directive");
        lexer().skip_line();
    }
    lexer().leave_line();
}

Token Reader::read_macro_name(Lexer& lexer) {
    const Token name = lexer.next();
    if (name.kind != Kind::Name || symbols_[name.name].is_operator || name.text == "defined") {
        throw Error("no name for a macro");
    }
    return name;
}

void Reader::define(Lexer& lexer, bool is_predefined) {
    const Token name = read_macro_name(lexer);
    Macro macro = read_macro(lexer, symbols_);
    for (Token& token : is_predefined ? std::span(macro.body) : std::span<Token>{}) {
        token.owner = Owner::OfMacroName;
        token.is_builtin = true;
    }
    const Macro* old = symbols_[name.name].macro;
    if (old != nullptr && old->builtin != Builtin::None) {
        throw Error("a new definition of {}", name.text);
    }
    if (old != nullptr && !files_.empty() && (is_protected(name.text) || !are_alike(*old, macro))) {
        symbols_.doubt("a macro with two definitions");
    }
    symbols_.change(name.name).macro = symbols_.keep(std::move(macro));
}

void Reader::undefine(Lexer& lexer) {
    const Token name = read_macro_name(lexer);
    const Macro* old = std::exchange(symbols_.change(name.name).macro, nullptr);
    if (old != nullptr && (old->builtin != Builtin::None || is_protected(name.text))) {
        symbols_.doubt("#undef of a built-in macro");
    }
}

void Reader::include(std::string_view directive, std::uint32_t line) {
    Expander rest(symbols_, *this, true);
    const HeaderName name = read_header_name(rest);
    Header* header = find(name, directive == "include_next");
    if (header == nullptr || rest.next().kind != Kind::End) {
        throw Error("no {}, or more text after its name", name.text);
    }
    const Place last_line = place_at(lexer().line());
    end_directive();
    if (setup_.reports_includes) {
        writer_.put_line(place_at(line), name.is_angled ? formatted("#{} <{}>", directive, name.text)
                                                        : formatted("#{} \"{}\"", directive, name.text));
    }
    enter(*header, last_line);
}

bool Reader::test(std::string_view directive) {
    if (directive == "if" || directive == "elif") {
        Expander rest(symbols_, *this, true);
        return evaluate_condition(rest, symbols_, setup_.warns_of_undefined);
    }
    return (symbols_[read_macro_name(lexer()).name].macro != nullptr) == (directive == "ifdef");
}

void Reader::open_conditional(std::string_view directive) {
    File& now = file();
    if (now.guard == Guard::MayStart) {
        now.guard_name = guard_in(directive, now.lexer);
        now.guard = now.guard_name == slice::none ? Guard::MayStart : Guard::Open;
    }
    note_content();
    const bool holds = test(directive);
    now.conditionals.push_back({holds});
    end_directive();
    if (!holds) {
        skip_branches();
    }
}

// Returns whether the text after it counts.
bool Reader::continue_conditional(std::string_view directive) {
    File& now = file();
    if (now.conditionals.empty() || (directive != "endif" && now.conditionals.back().has_else) ||
        !one_of(directive, {"endif", "else", "elif"})) {
        throw Error("a stray or unusual #{}", directive);
    }
    if (now.conditionals.size() == 1) {
        now.guard = now.guard == Guard::Open && directive == "endif" ? Guard::Closed : Guard::None;
    }
    Conditional& conditional = now.conditionals.back();
    bool counts = true;
    if (directive == "endif") {
        now.conditionals.pop_back();
    } else {
        conditional.has_else = directive == "else";
        if (conditional.was_taken && !conditional.has_else) {
            now.lexer.skip_line();
        }
        counts = !conditional.was_taken && (conditional.has_else || test(directive));
        conditional.was_taken |= counts;
    }
    end_directive();
    return counts;
}

void Reader::skip_branches() {
    Lexer& text = lexer();
    std::vector<bool> have_else;  // For the conditionals inside the text that is left out.
    while (!text.at_end()) {
        const std::string_view directive = text.is_at('#') ? text.skipped_directive() : "";
        if (continues_conditional(directive) && have_else.empty()) {
            if (continue_conditional(directive)) {
                return;
            }
            continue;
        }
        if (opens_conditional(directive)) {
            have_else.push_back(false);
        } else if (directive == "endif") {
            have_else.pop_back();
        } else if (continues_conditional(directive)) {
            have_else.back() = have_else.back() ? throw Error("a stray #{}", directive) : directive == "else";
        } else if (directive.starts_with("include")) {
            text.angled_name();
        }
        text.skip_line();
        text.leave_line();
    }
}

}  // namespace cukiln::preprocess
