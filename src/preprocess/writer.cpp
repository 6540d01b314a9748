#include "preprocess/writer.hpp"

#include "slice/scanner.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::preprocess {
namespace {

/// The first characters of the punctuators that are kept apart from this one.
std::string_view joining_characters(std::string_view punctuator) {
    if (punctuator.size() > 1) {
        return punctuator == "<<" || punctuator == ">>" ? "="
               : punctuator == "->"                     ? "*"
               : punctuator == "<="                     ? ">"
                                                        : "";
    }
    switch (punctuator[0]) {
        case '=':
        case '!':
        case '*':
        case '^': return "=";
        case '>': return "=>";
        case '<': return "=<%:";
        case '+': return "=+";
        case '-': return "=->";
        case '/': return "=/*";
        case '%': return "=:>";
        case '&': return "=&";
        case '|': return "=|";
        case ':': return ":>";
        case '.': return ".%";
        case '#': return "#%";
        default: return "";
    }
}

bool has_suffix(const Token& literal) { return slice::in_name(literal.text.back()); }

/// Whether two tokens that meet at the edge of a macro are given a space, lest they be read as one.
bool might_join(const Token& first, const Token& second) {
    const bool is_literal = second.kind == Kind::String || second.kind == Kind::Character;
    const bool has_prefix = is_literal && slice::in_name(second.text[0]);
    const bool is_raw = has_prefix && second.text.starts_with('R');
    const bool is_bare = is_literal && (!has_prefix || is_raw) && !has_suffix(second);
    const auto opens_with = [&](std::string_view characters) {
        return second.kind == Kind::Punctuator && characters.contains(second.text.substr(0, 1));
    };
    switch (first.kind) {
        case Kind::Name:
            return second.kind == Kind::Name || is_bare ||
                   (second.kind == Kind::Number && slice::skip_name(second.text, 0) == second.text.size());
        case Kind::Number:
            return second.kind == Kind::Name || second.kind == Kind::Number ||
                   (is_bare && second.kind == Kind::Character) || opens_with(".+-");
        case Kind::String: return !has_suffix(first) && (second.kind == Kind::Name || has_prefix);
        case Kind::Punctuator:
            return opens_with(joining_characters(first.text)) || (first.is('.') && second.kind == Kind::Number);
        case Kind::End: return second.is('#');
        default: return false;
    }
}

}  // namespace

void Writer::mark(const Place& place, std::string_view flag) {
    text_ += std::exchange(is_line_open_, false) ? "\n" : "";
    file_ = place.file;
    line_ = place.line;
    text_ += formatted("# {} \"{}\"{}{}\n", line_, file_, flag,
                       place.owner == Owner::User     ? ""
                       : place.owner == Owner::System ? " 3"
                                                      : " 3 4");
}

bool Writer::go_to(const Place& place) {
    constexpr std::uint32_t most_blank_lines = 7;
    if (std::exchange(is_line_open_, false)) {
        text_ += '\n';
        ++line_;
    }
    if (place.line < line_ || place.line > line_ + most_blank_lines || place.file != file_) {
        mark(place);
        return true;
    }
    text_.append(place.line - line_, '\n');
    line_ = place.line;
    return false;
}

bool Writer::indent_to(const Place& place) {
    const bool is_marked = go_to(place);
    text_.append(std::max<std::size_t>(place.column, 2) - 2, ' ');
    is_line_open_ = true;
    previous_.kind = Kind::End;
    return is_marked;
}

void Writer::put_line(const Place& place, std::string_view text) {
    go_to(place);
    text_.append(text) += '\n';
    ++line_;
}

void Writer::put(const Token& token, std::string_view file) {
    const Place place{file, token.line, token.owner, token.column};
    const bool is_pragma = token.kind == Kind::Pragma;
    const bool may_space = token.gap.has_edge() || (token.follows_space && !is_pragma);
    const bool moves = may_space && token.line != line_;
    const bool is_marked = moves && (is_pragma ? go_to(place) : indent_to(place));
    if (moves || (may_space && token.wants_space()) || (token.gap.has_edge() && might_join(previous_, token))) {
        text_ += ' ';
        is_line_open_ = true;
    }
    previous_.text = token.text;
    previous_.kind = token.kind;
    const bool is_system = token.owner != Owner::User;
    const bool needs_marker = !is_marked && !is_pragma && !token.is_builtin && is_system != is_in_system_text_;
    is_in_system_text_ = needs_marker || notes_every_owner_ ? is_system : is_in_system_text_;
    if (is_pragma) {
        put_line(place, token.text);
        return;
    }
    if (needs_marker) {
        indent_to(place);
    }
    text_ += token.text;
    is_line_open_ = true;
    if (token.kind == Kind::String) {
        line_ += static_cast<std::uint32_t>(std::ranges::count(token.text, '\n'));
    }
}

std::string_view Writer::end_passage(std::size_t start) {
    text_ += std::exchange(is_line_open_, false) ? "\n" : "";
    return std::string_view(text_).substr(start);
}

void Writer::put_passage(std::string_view text, bool ends_in_system_text) {
    text_ += text;
    is_in_system_text_ = ends_in_system_text;
}

std::string Writer::finish() && { return std::move(text_ += is_line_open_ ? "\n" : ""); }

}  // namespace cukiln::preprocess
