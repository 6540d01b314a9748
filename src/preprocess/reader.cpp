#include "preprocess/reader.hpp"

#include <array>

#include "support/format.hpp"

namespace cukiln::preprocess {
namespace {

constexpr std::array<std::pair<std::string_view, Builtin>, 19> builtins{{
    {"__LINE__", Builtin::Line},
    {"__FILE__", Builtin::File},
    {"__COUNTER__", Builtin::Counter},
    {"_Pragma", Builtin::Pragma},
    {"__has_include", Builtin::HasInclude},
    {"__has_include_next", Builtin::HasIncludeNext},
    {"__has_builtin", Builtin::Question},
    {"__has_attribute", Builtin::Question},
    {"__has_cpp_attribute", Builtin::Question},
    {"__has_c_attribute", Builtin::Question},
    {"__has_feature", Builtin::Question},
    {"__has_extension", Builtin::Question},
    {"__has_embed", Builtin::Refused},
    {"__DATE__", Builtin::Refused},
    {"__TIME__", Builtin::Refused},
    {"__TIMESTAMP__", Builtin::Refused},
    {"__BASE_FILE__", Builtin::Refused},
    {"__FILE_NAME__", Builtin::Refused},
    {"__INCLUDE_LEVEL__", Builtin::Refused},
}};

constexpr Place command_line{"<command-line>"};

}  // namespace

std::string probe_source() {
    std::string text;
    for (const auto& [name, builtin] : builtins) {
        text += formatted("#ifdef {0}\n\"{0}\"\n#endif\n", name);
    }
    return text;
}

bool may_overlook(std::string_view warning) {
    return starts_with_any(warning, {"pedantic", "system-headers", "unused-macros", "traditional", "long-long",
                                     "variadic-macros", "bidi-chars", "invalid-utf8", "leading-whitespace",
                                     "trailing-whitespace", "keyword-macro", "c++1", "c++0", "p,"});
}

Result run(const Setup& setup) {
    try {
        return Reader(setup).run();
    } catch (const fs::filesystem_error& error) {
        throw Error("{}", error.what());
    }
}

void Reader::define_from_probe() {
    for (const std::string_view name : split("and and_eq bitand bitor compl not not_eq or or_eq xor xor_eq", " ")) {
        symbols_[symbols_.intern(name)].is_operator = true;
    }
    for (const std::string_view name : {"__VA_ARGS__", "__VA_OPT__"}) {
        symbols_[symbols_.intern(name)].is_only_for_variadics = true;
    }
    for (const auto& [name, builtin] : builtins) {
        if (setup_.probe.contains(formatted("\n\"{}\"\n", name))) {
            symbols_.change(symbols_.intern(name)).macro = symbols_.keep(Macro{.builtin = builtin});
        }
    }
    constexpr std::string_view standard = "#define __cplusplus ";
    constexpr int cpp14 = 201402;
    const std::size_t at = std::min(setup_.probe.find(standard), setup_.probe.size() - standard.size());
    symbols_.standard = leading_number(std::string_view(setup_.probe).substr(at + standard.size()));
    symbols_.is_strict = setup_.probe.contains("#define __STRICT_ANSI__ ");
    symbols_.warns_of_comments = setup_.warns_of_comments;
    if (symbols_.standard < cpp14) {
        throw Error("a standard before C++14");
    }
    bool is_predefined = true;
    for (const std::string_view line : split(setup_.probe, "\n")) {
        if (line.starts_with("# 1 \"") && !line.ends_with("//\"")) {
            break;  // The first real file.
        }
        is_predefined &= line != "# 0 \"<command-line>\"";
        if (starts_with_any(line, {"#define ", "#undef "})) {
            Lexer lexer(symbols_, {line.data() + 1, line.size()});
            lexer.next().text == "define" ? define(lexer, is_predefined) : undefine(lexer);
        }
    }
}

Result Reader::run() && {
    define_from_probe();
    Header* main = headers_.at_path(setup_.source);
    if (main == nullptr) {
        throw Error("no source");
    }
    writer_.mark({main->path});
    if (const std::string_view folder = split(setup_.probe, "\n").at(1); folder.ends_with("//\"")) {
        writer_.put_line({main->path}, folder);
    }
    writer_.mark({"<built-in>"});
    writer_.mark(command_line);
    if (Header* predefined = headers_.in_folders("stdc-predef.h")) {
        write_whole(*predefined, false);
    }
    for (const std::string& name : setup_.forced_includes) {
        Header* header = name.starts_with('/') ? headers_.at_path(name) : headers_.beside("./", name, Owner::User);
        if (header == nullptr) {
            throw Error("no {}", name);
        }
        write_whole(*header, false);
    }
    write_whole(*main, true);
    return {std::move(writer_).finish(), replayed_size_};
}

void Reader::write_whole(Header& header, bool is_main) {
    Expander expander(symbols_, *this, false);
    text_ = &expander;
    has_reached_source_ = is_main;
    if (is_main) {
        if (!headers_.open(header)) {
            throw Error("a source that is its own header");
        }
        files_.push_back({&header, {symbols_, header.text}, Owner::User});
        writer_.mark(place_at(1));
    } else if (!enter(header, command_line)) {
        return;
    }
    for (Token token = expander.next(); token.kind != Kind::End; token = expander.next()) {
        writer_.put(token, file().header->path);
    }
    leave();
    if (!is_main) {
        writer_.mark(command_line, " 2");
    }
}

bool Reader::enter(Header& header, const Place& from) {
    constexpr std::size_t deepest = 190;
    if (files_.size() > deepest || setup_.is_cancelled()) {
        throw Error("very deeply nested headers, or an interruption");
    }
    if (!headers_.open(header)) {
        return false;
    }
    writer_.go_to(from);
    symbols_.owner = std::max(symbols_.owner, header.owner);
    const bool is_replayed = replay(header);
    files_.push_back({&header, {symbols_, is_replayed ? "" : header.text}, symbols_.owner});
    if (!is_replayed) {
        writer_.mark(place_at(1), " 1");
    }
    return true;
}

bool Reader::replay(const Header& header) {
    if (!is_outside_headers() || !is_at_rest()) {
        return false;
    }
    passage_start_ = writer_.size();
    const std::optional<Passage> passage = recordings_.replay(header, carry());
    if (passage) {
        writer_.put_passage(passage->text, passage->after.is_in_system_text);
        text_->set_after_edge(passage->after.is_after_edge);
        counter_ = passage->after.counter;
        replayed_size_ += passage->text.size();
    }
    return passage.has_value();
}

void Reader::leave() {
    if (!file().conditionals.empty()) {
        throw Error("an #if with no end");
    }
    if (file().guard == Guard::Closed && file().header->guard == slice::none) {
        headers_.set_guard(*file().header, file().guard_name);
        constexpr int first_to_check_guards = 15;
        if (symbols_[file().guard_name].macro == nullptr && setup_.gcc_version >= first_to_check_guards) {
            symbols_.doubt("a guard that is not defined");
        }
    }
    files_.pop_back();
    symbols_.owner = files_.empty() ? Owner::User : file().owner;
    if (is_outside_headers() && recordings_.is_recording()) {
        is_at_rest() ? recordings_.keep({writer_.end_passage(passage_start_), carry()}) : recordings_.drop();
    }
}

std::optional<Token> Reader::go_to_text(bool in_arguments) {
    for (;;) {
        if (lexer().at_end()) {
            if (in_arguments || files_.size() == 1) {
                return Token{};
            }
            leave();
            has_looked_past_line_ = false;
            writer_.mark(place_at(lexer().line()), " 2");
        } else if (lexer().is_at('\n')) {
            lexer().leave_line();
        } else if (!lexer().is_at('#')) {
            return std::nullopt;
        } else {
            has_looked_past_line_ = false;
            if (const Token pragma = obey_directive(in_arguments); pragma.kind == Kind::Pragma) {
                return pragma;
            }
        }
    }
}

Token Reader::read_first_on_line(bool in_arguments) {
    const std::optional<Token> other = go_to_text(in_arguments);
    Token token = other ? *other : lexer().next();
    token.starts_line = true;
    is_in_line_ = !other;
    const bool was_seen = std::exchange(has_looked_past_line_, false);
    const Place place = place_at(token.line, token.column);
    if (token.kind == Kind::Pragma) {
        writer_.go_to(place);
    } else if (is_in_line_ && !in_arguments) {
        note_content();
        writer_.indent_to(place);
        line_start_ = was_seen ? line_start_ : place;
    }
    constexpr std::size_t largest_output = std::size_t{1} << 30U;
    if (writer_.size() > largest_output) {
        throw Error("a very large result");
    }
    return token;
}

Token Reader::read(bool in_arguments) {
    return is_in_directive_ || (is_in_line_ && !lexer().is_at('\n')) ? lexer().next()
                                                                     : read_first_on_line(in_arguments);
}

bool Reader::opens_arguments() {
    Lexer ahead = lexer();
    while (!is_in_directive_ && !ahead.at_end() && ahead.is_at('\n')) {
        ahead.leave_line();
        has_looked_past_line_ = true;
    }
    return !ahead.at_end() && ahead.is_at('(');
}

Reader::HeaderName Reader::read_header_name(Expander& line) {
    HeaderName name{"", true};
    if (const std::optional<std::string_view> angled = line.is_at_input() ? lexer().angled_name() : std::nullopt) {
        name.text = *angled;
    } else if (Token token = line.next(); token.text.starts_with('"') && token.text.ends_with('"')) {
        name = {std::string(token.text.substr(1, token.text.size() - 2)), false};
    } else if (token.is('<')) {
        for (token = line.next(); !token.is('>') && token.kind != Kind::End; token = line.next()) {
            name.text.append(token.follows_space ? " " : "").append(token.text);
        }
        name.text.resize(token.is('>') ? name.text.size() : 0);
    }
    if (name.text.empty() || name.text.contains("\\") || name.text.contains("??")) {
        throw Error("an unusual header name");
    }
    return name;
}

Header* Reader::find(const HeaderName& name, bool is_next) {
    if (is_next && files_.size() == 1) {
        throw Error("#include_next in the first file");
    }
    return headers_.find({name.text, name.is_angled, is_next, file().header, symbols_.owner});
}

std::string Reader::read_question(const Token& name, Expander& operands) {
    std::string question(name.text);
    std::string shape;
    for (Token token; !token.is(')') && shape.size() < sizeof "(a::a)";) {
        token = operands.next();
        question += token.text;
        shape += token.kind == Kind::Name ? "a" : token.kind == Kind::Punctuator ? token.text : "?";
    }
    if (!one_of(shape, {"(a)", "(a::a)"})) {
        throw Error("an unusual operand of {}", name.text);
    }
    return question;
}

Token Reader::expand(Builtin builtin, const Token& name, Expander& operands) {
    ++open_builtins_;
    const Token token = expand_builtin(builtin, name, operands);
    --open_builtins_;
    return token;
}

Token Reader::expand_builtin(Builtin builtin, const Token& name, Expander& operands) {
    const auto made = [&](std::string text) {
        const Kind kind = builtin == Builtin::File ? Kind::String : Kind::Number;
        return Token{.text = symbols_.keep(std::move(text)), .kind = kind};
    };
    switch (builtin) {
        case Builtin::Line:
            if (is_in_directive_) {
                break;
            }
            return made(std::to_string(name.line));
        case Builtin::File: return made(formatted("\"{}\"", file().header->path));
        case Builtin::Counter: return made(std::to_string(counter_++));
        case Builtin::Pragma: return obey_pragma_operator(operands);
        case Builtin::Question: return made(setup_.ask(read_question(name, operands), lexer().text()));
        case Builtin::HasInclude:
        case Builtin::HasIncludeNext:
            if (is_in_directive_ && operands.next().is('(')) {
                const bool is_found = find(read_header_name(operands), builtin == Builtin::HasIncludeNext) != nullptr;
                if (operands.next().is(')')) {
                    return made(is_found ? "1" : "0");
                }
            }
            break;
        default: break;
    }
    throw Error("{}", name.text);
}

}  // namespace cukiln::preprocess
