#include "slice/grammar.hpp"

namespace cukiln::slice {

bool Grammar::ends_head(Index at) const {
    const Kind k = kind(at);
    return k == Kind::End || k == Kind::Close || k == Kind::Semicolon || k == Kind::Namespace;
}

bool Grammar::is_attribute(Index at) const {
    return (kind(at) == Kind::Attribute && kind(at + 1) == Kind::OpenParen) ||
           (kind(at) == Kind::OpenBracket && kind(at + 1) == Kind::OpenBracket);
}

Index Grammar::skip_attribute(Index at) const { return source.after(kind(at) == Kind::Attribute ? at + 1 : at); }

Index Grammar::skip_noise(Index at) const {
    while (true) {
        const Kind k = kind(at);
        if (k == Kind::Pragma || k == Kind::Implied || k == Kind::Extension) {
            ++at;
        } else if (is_attribute(at)) {
            at = skip_attribute(at);
        } else {
            return at;
        }
    }
}

// Inside template arguments, `<` may also be a comparison, as in `enable_if_t<N < 3>`.
bool Grammar::opens_angle(Index less) const {
    const Kind before = kind(less - 1);
    if (before != Kind::Name) {
        return before == Kind::Cast || before == Kind::Template;
    }
    return facts[source.name(less - 1)].is_template || (less >= 2 && kind(less - 2) == Kind::Template);
}

Index Grammar::skip_angles(Index less) const {
    int depth = 1;
    for (Index at = less + 1; !ends_head(at); at = source.after(at)) {
        if (kind(at) == Kind::Less && opens_angle(at)) {
            ++depth;
        } else if (kind(at) == Kind::Greater && --depth == 0) {
            return at + 1;
        }
    }
    return none;
}

Index Grammar::skip_constraint(Index at) const {
    while (true) {
        if (kind(at) == Kind::Requires) {
            at = kind(at + 1) == Kind::OpenParen ? source.after(at + 1) : at + 1;
            at = kind(at) == Kind::OpenBrace ? source.after(at) : none;
        } else if (kind(at) == Kind::OpenParen || kind(at) == Kind::Literal) {
            at = source.after(at);
        } else if (kind(at) == Kind::Name && kind(at + 1) == Kind::OpenParen) {
            at = source.after(at + 1);  // A built-in trait.
        } else {
            at = read_id(at).end;
        }
        if (kind(at) != Kind::AmpAmp && kind(at) != Kind::PipePipe) {
            return at;
        }
        ++at;
    }
}

Index Grammar::skip_to_semicolon(Index at) const {
    while (!ends_head(at)) {
        at = source.after(at);
    }
    return kind(at) == Kind::Semicolon ? at + 1 : none;
}

Index Grammar::skip_operator_name(Index at) const {
    if (kind(at) == Kind::OpenParen) {
        return source.after(at);
    }
    const bool is_symbol = kind(at) != Kind::Name && kind(at) != Kind::Scope && kind(at) < Kind::Asm;
    at = is_symbol && !ends_head(at) ? source.after(at) : at;
    while (!ends_head(at) && kind(at) != Kind::OpenParen) {
        if (kind(at) == Kind::Less) {
            at = skip_angles(at);
        } else if (kind(at) == Kind::Decltype || kind(at) == Kind::Attribute) {
            at = kind(at + 1) == Kind::OpenParen ? source.after(at + 1) : none;
        } else {
            at = source.after(at);
        }
    }
    return at;
}

QualifiedId Grammar::read_id(Index at) const {
    QualifiedId id{.first = at};
    at += kind(at) == Kind::Scope ? 1U : 0U;
    while (true) {
        at += kind(at) == Kind::Template ? 1U : 0U;
        id.destructor = kind(at) == Kind::Tilde;
        at += id.destructor ? 1U : 0U;
        id.name = at;
        id.arguments = none;
        if (kind(at) == Kind::Operator) {
            id.end = skip_operator_name(at + 1);
            return id;
        }
        if (kind(at) == Kind::Decltype && kind(at + 1) == Kind::OpenParen) {
            at = source.after(at + 1);
        } else if (kind(at) != Kind::Name) {
            return id;
        } else if (kind(++at) == Kind::Less) {
            id.arguments = at;
            at = skip_angles(at);
        }
        if (kind(at) != Kind::Scope || kind(at + 1) == Kind::Star) {
            id.end = at;
            return id;
        }
        ++at;
    }
}

std::vector<Range> Grammar::items(Index opener) const {
    const Index after = kind(opener) == Kind::Less ? skip_angles(opener) : source.after(opener);
    std::vector<Range> found;
    Index first = opener + 1;
    for (Index at = first; after != none && at < after;) {
        if (at + 1 == after || kind(at) == Kind::Comma) {
            if (at > first) {
                found.push_back({first, at});
            }
            first = ++at;
        } else {
            at = kind(at) == Kind::Less && opens_angle(at) ? skip_angles(at) : source.after(at);
        }
    }
    return found;
}

}  // namespace cukiln::slice
