#include "slice/declaration.hpp"

#include <utility>

#include "support/text.hpp"

namespace cukiln::slice {
namespace {

class Reader {
public:
    Reader(const Grammar& grammar, Index first, bool in_class) : g_(grammar), at_(first), in_class_(in_class) {}

    std::optional<Declaration> read() && {
        const bool understood = read_template_headers() && read_rest();
        d_.end = at_;
        return understood && at_ != none ? std::optional(d_) : std::nullopt;
    }

private:
    [[nodiscard]] Kind kind(Index ahead = 0) const { return at_ == none ? Kind::End : g_.kind(at_ + ahead); }

    bool finish(Form form) {
        d_.form = form;
        at_ = g_.skip_to_semicolon(at_);
        return true;
    }

    void note_attribute(std::string_view word) {
        if (word.size() > 4 && word.starts_with("__") && word.ends_with("__")) {
            word = word.substr(2, word.size() - 4);
        }
        d_.on_host |= word == "host";
        d_.on_device |= one_of(word, {"device", "global", "constant", "shared", "managed", "tile", "tile_global"});
        d_.is_kernel |= word == "global" || word == "tile_global";
        d_.is_device_builtin |= word == "device_builtin";
        d_.is_forced |= one_of(word, {"constructor", "destructor", "used", "retain", "section", "alias", "ifunc",
                                      "symver", "init_priority", "externally_visible", "dllexport"});
    }

    void read_noise() {
        if (const Index end = g_.skip_noise(at_); end != at_) {
            for (; at_ < end; ++at_) {
                if (kind() == Kind::Name) {
                    note_attribute(g_.source.spelling(at_));
                }
            }
        }
    }

    bool read_template_headers() {
        for (read_noise(); true; read_noise()) {
            if (kind() == Kind::Extern && (kind(1) == Kind::Literal || kind(1) == Kind::Template)) {
                d_.is_extern = true;
                at_ += kind(1) == Kind::Literal ? 2U : 1U;
            } else if (kind() == Kind::Template && kind(1) == Kind::Less) {
                d_.has_two_headers = d_.is_template();
                d_.is_specialization |= kind(2) == Kind::Greater;
                d_.template_parameters =
                    kind(2) == Kind::Greater || d_.is_template() ? d_.template_parameters : at_ + 1;
                at_ = g_.skip_angles(at_ + 1);
            } else if (kind() == Kind::Template) {
                d_.is_instantiation = true;
                ++at_;
            } else if (kind() == Kind::Requires) {
                at_ = g_.skip_constraint(at_ + 1);
            } else {
                return at_ != none;
            }
        }
    }

    bool read_rest() {
        switch (kind()) {
            case Kind::StaticAssert: return finish(Form::Assertion);
            case Kind::Using: return read_using();
            case Kind::Concept: return read_name(at_ + 1) && finish(Form::Concept);
            case Kind::Namespace: return read_name(at_ + 1) && kind() == Kind::Assign && finish(Form::NamespaceAlias);
            default: return read_specifiers() && read_declarator();
        }
    }

    bool read_name(Index at) {
        d_.name = g_.read_id(at);
        at_ = d_.name.end;
        return d_.name.valid();
    }

    bool read_using() {
        if (kind(1) == Kind::Namespace) {
            return read_name(at_ + 2) && finish(Form::UsingDirective);
        }
        if (!read_name(at_ + (kind(1) == Kind::Typename ? 2 : 1))) {
            return false;
        }
        read_noise();
        if (kind() != Kind::Assign) {
            return kind() == Kind::Semicolon && finish(Form::UsingDeclaration);
        }
        d_.type = g_.read_id(at_ + 1);
        d_.is_pointer = g_.kind(d_.type.end) != Kind::Semicolon;
        return finish(Form::Alias);
    }

    [[nodiscard]] bool has_type() const {
        return d_.is_builtin_type || d_.is_deduced || d_.has_class_key || d_.type.valid();
    }

    bool read_specifiers() {
        for (read_noise(); true; read_noise()) {
            switch (kind()) {
                case Kind::Extern: d_.is_extern = true; break;
                case Kind::Static: d_.is_static = true; break;
                case Kind::Inline: d_.is_inline = true; break;
                case Kind::Constexpr: d_.is_constexpr = true; break;
                case Kind::Const: d_.is_const = true; break;
                case Kind::Volatile: d_.is_volatile = true; break;
                case Kind::Virtual: d_.is_virtual = true; break;
                case Kind::Friend: d_.is_friend = true; break;
                case Kind::Typedef: d_.is_typedef = true; break;
                case Kind::Auto: d_.is_deduced = true; break;
                case Kind::BuiltinType: d_.is_builtin_type = true; break;
                case Kind::Specifier:
                case Kind::Typename: break;
                case Kind::Explicit: at_ = kind(1) == Kind::OpenParen ? g_.source.after(at_ + 1) - 1 : at_; break;
                case Kind::ClassKey:
                case Kind::Enum: read_class(); continue;
                case Kind::Name:
                case Kind::Scope:
                case Kind::Decltype:
                    if (has_type() || !read_type_name()) {
                        return at_ != none;
                    }
                    continue;
                default: return at_ != none;
            }
            ++at_;
        }
    }

    /// False if the name turns out to be a declarator with no type before it.
    bool read_type_name() {
        const QualifiedId id = g_.read_id(at_);
        const Kind last = g_.kind(id.name);
        const bool is_call = last == Kind::Name && g_.kind(id.end) == Kind::OpenParen && !is_nested_declarator(id.end);
        if (!id.valid() || id.destructor || last == Kind::Operator || is_call) {
            return false;
        }
        d_.is_deduced |= last == Kind::Decltype && g_.kind(id.name + 2) == Kind::Auto;
        d_.type = id;
        at_ = id.end;
        return true;
    }

    /// Tells `T (*f)(int)` and `T (f)(int)` from a constructor `T(U)`.
    [[nodiscard]] bool is_nested_declarator(Index paren) const {
        const Kind inside = g_.kind(g_.skip_noise(paren + 1));
        const Index after = g_.source.after(paren);
        return inside == Kind::Star || inside == Kind::Amp || inside == Kind::AmpAmp ||
               g_.kind(after) == Kind::OpenParen || (g_.kind(after) == Kind::OpenBracket && !g_.is_attribute(after));
    }

    void read_class() {
        d_.has_class_key = true;
        d_.is_enum = kind() == Kind::Enum;
        at_ += d_.is_enum && kind(1) == Kind::ClassKey ? 2U : 1U;
        read_noise();
        if (kind() == Kind::Name || kind() == Kind::Scope) {
            d_.type = g_.read_id(at_);
            at_ = d_.type.end;
        }
        const bool is_final = kind() == Kind::Name && one_of(g_.source.spelling(at_), {"final", "__final"});
        at_ += is_final && (kind(1) == Kind::Colon || kind(1) == Kind::OpenBrace) ? 1U : 0U;
        if (kind() == Kind::Colon) {
            while (!g_.ends_head(at_) && kind() != Kind::OpenBrace) {
                step();
            }
        }
        if (kind() == Kind::OpenBrace) {
            d_.type_body = at_;
            step();
        }
    }

    void step() { at_ = kind() == Kind::Less ? g_.skip_angles(at_) : g_.source.after(at_); }

    bool read_declarator() {
        if (kind() == Kind::Semicolon) {
            return (d_.type.valid() || d_.is_enum) && finish(Form::Type);
        }
        d_.is_structor = !has_type();
        int depth = 0;
        bool pointer_inside = false;
        for (read_noise(); !d_.name.valid(); read_noise()) {
            const Kind k = kind();
            if (k == Kind::Star || k == Kind::Amp || k == Kind::AmpAmp) {
                d_.is_pointer = pointer_inside = true;
                d_.is_const = false;
                ++at_;
            } else if (k == Kind::Const || k == Kind::Volatile) {
                d_.is_const |= k == Kind::Const;
                d_.is_volatile |= k == Kind::Volatile;
                ++at_;
            } else if (k == Kind::OpenParen) {
                pointer_inside = false;
                ++depth;
                ++at_;
            } else if (!read_name(at_) || g_.kind(d_.name.name) == Kind::Decltype) {
                return false;
            } else if (kind() == Kind::Scope) {  // `C::*`
                d_.name = {};
                ++at_;
            }
        }
        // `(f)(int)` is a function, and `(*f)(int)` is not.
        if (depth == 1 && !pointer_inside && kind() == Kind::Close) {
            depth = 0;
            ++at_;
        }
        if (kind() == Kind::OpenParen && !d_.is_typedef) {
            d_.parameters = at_;
            step();
        }
        for (; depth > 0 && at_ != none && kind() != Kind::End; at_ = g_.source.after(at_)) {
            depth -= kind() == Kind::Close ? 1 : 0;
        }
        return d_.parameters == none ? read_variable_tail() : read_function_tail();
    }

    bool read_variable_tail() {
        for (read_noise(); kind() == Kind::OpenBracket || kind() == Kind::OpenParen || kind() == Kind::Asm;
             read_noise()) {
            d_.is_pointer = true;
            step();
        }
        d_.initializer = kind() == Kind::Semicolon ? none : at_;
        d_.is_definition = !d_.is_extern;
        for (; !g_.ends_head(at_); at_ = g_.source.after(at_)) {
            d_.has_more_declarators |= kind() == Kind::Comma && !d_.is_template() && !d_.is_specialization;
            d_.is_definition |= kind() == Kind::Assign || kind() == Kind::OpenBrace;
            if (g_.is_attribute(at_)) {
                read_noise();
                --at_;
            }
        }
        return !d_.is_structor && finish(d_.is_typedef ? Form::Alias : Form::Variable);
    }

    bool read_function_tail() {
        const Index after_parameters = at_;
        bool has_arrow = false;
        for (read_noise(); !g_.ends_head(at_); read_noise()) {
            switch (kind()) {
                case Kind::OpenBrace:
                case Kind::Try:
                case Kind::Colon: return read_body();
                case Kind::Assign: d_.is_definition = kind(1) == Kind::Default; return finish(Form::Function);
                case Kind::Comma: return false;
                case Kind::Requires: at_ = g_.skip_constraint(at_ + 1); continue;
                case Kind::Arrow:
                    has_arrow = true;
                    d_.is_deduced = false;
                    break;
                case Kind::Auto: d_.is_deduced = true; break;
                case Kind::Decltype: d_.is_deduced |= kind(2) == Kind::Auto; break;
                default: break;
            }
            step();
        }
        if (d_.is_structor && has_arrow) {
            return finish(Form::Guide);
        }
        if (in_class_ || d_.is_structor || d_.is_instantiation || (d_.on_host && d_.is_inline) ||
            holds_parameters(d_.parameters) || g_.kind(after_parameters) == Kind::Keyword) {
            return (in_class_ || !d_.is_structor || d_.name.qualified()) && finish(Form::Function);
        }
        d_.initializer = std::exchange(d_.parameters, none);
        d_.is_definition = true;
        return finish(Form::Variable);
    }

    bool read_body() {
        d_.form = Form::Function;
        d_.is_definition = true;
        const bool has_handlers = kind() == Kind::Try;
        at_ += has_handlers ? 1U : 0U;
        while (kind() == Kind::Colon || kind() == Kind::Comma) {
            at_ = g_.skip_noise(g_.read_id(g_.skip_noise(at_ + 1)).end);
            at_ = opens(kind()) ? g_.source.after(at_) : none;
            at_ = g_.skip_noise(kind() == Kind::Ellipsis ? at_ + 1 : at_);
        }
        if (kind() != Kind::OpenBrace) {
            return false;
        }
        d_.body = has_handlers ? none : at_;
        for (step(); has_handlers && kind() == Kind::Catch && kind(1) == Kind::OpenParen;) {
            at_ = g_.source.after(at_ + 1);
            at_ = kind() == Kind::OpenBrace ? g_.source.after(at_) : none;
        }
        // A declaration cannot start with these, so the braces were part of an expression.
        return kind() != Kind::Comma && kind() != Kind::Greater && kind() != Kind::Other && kind() != Kind::Dot;
    }

    /// Whether `T x(...)` surely declares a function, and not a variable with an initialiser.
    [[nodiscard]] bool holds_parameters(Index paren) const {
        const std::vector<Range> items = g_.items(paren);
        return g_.kind(paren + 1) == Kind::Close ||
               std::ranges::any_of(items, [&](Range item) { return is_parameter(item); });
    }

    [[nodiscard]] bool is_parameter(Range item) const {
        const Index at = g_.skip_noise(item.first);
        const Kind first = g_.kind(at);
        if (first == Kind::Const || first == Kind::Volatile || first == Kind::ClassKey || first == Kind::Enum ||
            first == Kind::Ellipsis) {
            return true;
        }
        if (first == Kind::BuiltinType) {
            return !opens(g_.kind(at + 1)) || g_.kind(at + 1) == Kind::OpenBracket ||
                   (g_.kind(at + 1) == Kind::OpenParen && g_.kind(g_.source.after(at + 1)) == Kind::OpenParen);
        }
        const QualifiedId id = g_.read_id(first == Kind::Typename ? at + 1 : at);
        const Kind next = g_.kind(id.end);
        if (!id.valid() || g_.kind(id.name) != Kind::Name || next == Kind::OpenParen || next == Kind::OpenBrace) {
            return false;
        }
        if (next == Kind::Name) {
            return id.end + 1 == item.end || g_.kind(id.end + 1) == Kind::Assign;  // `a and b` is an expression.
        }
        const bool ends_in_pointer = g_.kind(item.end - 1) == Kind::Star || g_.kind(item.end - 1) == Kind::Amp ||
                                     g_.kind(item.end - 1) == Kind::AmpAmp;
        const bool is_known_type =
            g_.facts[g_.source.name(id.name)].is_only_type() && (!id.qualified() || id.arguments != none);
        // A variable template cannot be told from a function template here, and neither has an effect until it is
        // named.
        return first == Kind::Typename || next == Kind::Const || ends_in_pointer || is_known_type || d_.is_template() ||
               d_.is_specialization || d_.is_extern;
    }

    const Grammar& g_;
    Index at_;
    bool in_class_;
    Declaration d_;
};

}  // namespace

Declaration read_declaration(const Grammar& grammar, Index first, bool in_class) {
    if (const std::optional<Declaration> declaration = Reader(grammar, first, in_class).read()) {
        return *declaration;
    }
    Index at = grammar.source.after(first);
    while (!grammar.ends_head(at) || (grammar.kind(at) == Kind::Namespace && grammar.kind(at - 1) == Kind::Using)) {
        at = grammar.source.after(at);
    }
    Declaration unclassified;
    unclassified.end = grammar.kind(at) == Kind::Semicolon ? at + 1 : at;
    // The `inline` of an inline namespace belongs to the namespace.
    const bool before_inline_namespace =
        grammar.kind(at) == Kind::Namespace && grammar.kind(at - 1) == Kind::Inline && at - 1 > first;
    unclassified.end -= before_inline_namespace ? 1U : 0U;
    return unclassified;
}

}  // namespace cukiln::slice
