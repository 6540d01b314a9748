#include "slice/source.hpp"

#include <algorithm>
#include <array>

#include "slice/scanner.hpp"
#include "support/text.hpp"

namespace cukiln::slice {
namespace {

using Role = Pragma::Role;

struct PragmaRule {
    std::string_view prefix;
    Role role;
    std::uint8_t family;
};

// The first match wins. Family 0 has no push and pop, so its pragmas are never removed.
constexpr auto pragma_rules = std::to_array<PragmaRule>({
    {"GCC diagnostic push", Role::Push, 1},
    {"GCC diagnostic pop", Role::Pop, 1},
    {"GCC diagnostic", Role::Set, 1},
    {"clang diagnostic push", Role::Push, 1},
    {"clang diagnostic pop", Role::Pop, 1},
    {"clang diagnostic", Role::Set, 1},
    {"nv_diagnostic push", Role::Push, 2},
    {"nv_diagnostic pop", Role::Pop, 2},
    {"nv_diag_", Role::Set, 2},
    {"GCC visibility push", Role::Push, 3},
    {"GCC visibility pop", Role::Pop, 3},
    {"GCC push_options", Role::Push, 4},
    {"GCC pop_options", Role::Pop, 4},
    {"GCC target", Role::Set, 4},
    {"GCC optimize", Role::Set, 4},
    {"pack", Role::Set, 0},
    {"clang force_cuda_host_device", Role::Set, 0},
    {"clang attribute", Role::Set, 0},
    {"clang fp", Role::Set, 0},
    {"comment", Role::Set, 0},
    {"detect_mismatch", Role::Set, 0},
    {"diag_", Role::Set, 0},
    {"message", Role::Set, 0},
    {"warning", Role::Set, 0},
    {"region", Role::Set, 0},
    {"endregion", Role::Set, 0},
    {"nv_exec_check_disable", Role::Attached, 0},
    {"hd_warning_disable", Role::Attached, 0},
    {"unroll", Role::Attached, 0},
    {"nounroll", Role::Attached, 0},
    {"GCC unroll", Role::Attached, 0},
    {"GCC ivdep", Role::Attached, 0},
    {"clang loop", Role::Attached, 0},
    {"omp parallel", Role::Attached, 0},
    {"omp for", Role::Attached, 0},
    {"omp simd", Role::Attached, 0},
    {"omp critical", Role::Attached, 0},
    {"omp atomic", Role::Attached, 0},
});

class Lexer {
public:
    Lexer(std::string_view text, const IsToolkitFile& is_toolkit_file) : is_toolkit_file_(is_toolkit_file) {
        source_.text = text;
        source_.tokens.reserve(text.size() / 4);
    }

    std::optional<Source> run() && {
        const std::string_view text = source_.text;
        for (std::size_t at = skip_blanks(text, 0); at < text.size();) {
            const Lexeme lexeme = scan(text, at);
            if (!take(lexeme.kind, static_cast<Index>(at), {text.data() + at, lexeme.end - at})) {
                return std::nullopt;
            }
            at = skip_blanks(text, lexeme.end);
        }
        if (!open_brackets_.empty() || source_.regions.empty() || source_.regions[0].first_token != 0 ||
            std::max(source_.names.size(), source_.pragmas.size()) > Token::max_value) {
            return std::nullopt;
        }
        constexpr int look_ahead = 8;
        source_.token_count = next_index();
        for (int i = 0; i < look_ahead; ++i) {
            push(static_cast<Index>(text.size()), Kind::End, 0);
        }
        return std::move(source_);
    }

private:
    [[nodiscard]] Index next_index() const { return static_cast<Index>(source_.tokens.size()); }

    void push(Index offset, Kind kind, std::uint32_t value) {
        source_.tokens.push_back({offset, kind, value & Token::max_value});
    }

    bool take(Kind kind, Index offset, std::string_view spelling) {
        switch (kind) {
            case Kind::End: return false;
            case Kind::Name: take_word(offset, spelling); return true;
            case Kind::Literal: take_literal(offset, spelling); return true;
            case Kind::Pragma: return take_directive(offset, spelling);
            case Kind::Close: return take_close(offset);
            default: break;
        }
        if (opens(kind)) {
            open_brackets_.push_back(next_index());
        }
        push(offset, kind, 0);
        return open_brackets_.size() <= max_bracket_depth;
    }

    void take_word(Index offset, std::string_view spelling) {
        const NameId id = source_.names.intern(spelling);
        const Kind kind = source_.names[id].kind;
        if (kind == Kind::Namespace) {
            source_.namespace_keywords.push_back(next_index());
        }
        push(offset, kind, id);
        if (spelling.starts_with(builtin_prefix)) {
            // A compiler turns `__builtin_sinf` into a call to `sinf`, and takes that function's attributes from its
            // declaration.
            source_.names.intern(spelling.substr(builtin_prefix.size()));
        }
    }

    void take_literal(Index offset, std::string_view spelling) {
        const Index at = next_index();
        push(offset, Kind::Literal, 0);
        if (spelling[0] == '"' && at >= 2 && source_.kind(at - 1) == Kind::OpenParen &&
            source_.kind(at - 2) == Kind::Name &&
            one_of(source_.spelling(at - 2), {"alias", "__alias__", "ifunc", "__ifunc__", "weakref", "__weakref__"})) {
            push(offset, Kind::Implied, source_.names.intern(spelling.substr(1, spelling.size() - 2)));
        }
        const std::string_view prefix = spelling.substr(0, spelling.starts_with("u8") ? 0 : 1);
        if (one_of(prefix, {"L", "u", "U"})) {
            push(offset, Kind::Implied,
                 source_.names.intern(prefix == "L"   ? "wchar_t"
                                      : prefix == "u" ? "char16_t"
                                                      : "char32_t"));
        }
        const std::size_t suffix = literal_suffix(spelling);
        if (suffix < spelling.size()) {
            push(offset, Kind::Implied, source_.names.intern(spelling.substr(suffix)));
        }
    }

    /// Where the suffix that names a literal operator starts, or past the end.
    static std::size_t literal_suffix(std::string_view literal) {
        if (!is_digit(literal[0]) && literal[0] != '.') {
            return literal.find_last_of("\"'") + 1;
        }
        if (const std::size_t underscore = literal.find('_'); underscore != std::string_view::npos) {
            return underscore;
        }
        const bool is_hex = literal.starts_with("0x") || literal.starts_with("0X");
        const std::size_t start = literal.find_last_of(is_hex ? "0123456789abcdefABCDEF" : "0123456789.") + 1;
        return literal.find_first_not_of("uUlLfF", start) == std::string_view::npos ? literal.size() : start;
    }

    bool take_close(Index offset) {
        if (open_brackets_.empty()) {
            return false;
        }
        Token& opener = source_.tokens[open_brackets_.back()];
        const Index distance = next_index() - open_brackets_.back();
        const char partner = opener.kind == Kind::OpenParen ? ')' : opener.kind == Kind::OpenBracket ? ']' : '}';
        opener.value = distance & Token::max_value;
        open_brackets_.pop_back();
        push(offset, Kind::Close, 0);
        return source_.text[offset] == partner && distance <= Token::max_value;
    }

    bool take_directive(Index offset, std::string_view line) {
        if (offset > 0 && source_.text[offset - 1] != '\n' && !line.starts_with("#pragma")) {
            return false;
        }
        if (const std::optional<Marker> marker = parse_marker(line)) {
            take_marker(offset + static_cast<Index>(line.size()) + 1, *marker);
            return true;
        }
        if (is_include(line)) {
            source_.includes.push_back(offset);
            return true;
        }
        if (!starts_with_any(line, {"#pragma", "#ident"})) {
            return false;
        }
        const std::size_t start = skip_name(line, 1);
        const std::string_view words = trim(line.substr(start));
        const auto* rule =
            std::ranges::find_if(pragma_rules, [&](const PragmaRule& r) { return words.starts_with(r.prefix); });
        const Pragma pragma =
            rule == pragma_rules.end() ? Pragma{next_index()} : Pragma{next_index(), rule->role, rule->family};
        push(offset, Kind::Pragma, static_cast<Index>(source_.pragmas.size()));
        source_.pragmas.push_back(pragma);
        for (std::size_t at = start; pragma.role >= Role::Attached && at < line.size(); ++at) {
            if (const std::size_t end = skip_name(line, at); end > at) {
                push(offset, Kind::Implied, source_.names.intern(line.substr(at, end - at)));
                at = end;
            }
        }
        return true;
    }

    // The origin follows the include stack, not each marker's flags: GCC also flags project text
    // that comes from a system macro, and `#line` can name any file.
    void take_marker(Index offset, const Marker& marker) {
        if (marker.enters) {
            includes_.push_back(origin_of(marker));
        } else if (marker.returns && includes_.size() > 1) {
            includes_.pop_back();
        }
        const auto end = static_cast<Index>(source_.text.size());
        const Region region{std::min(offset, end), next_index(), includes_.back(), marker};
        if (!source_.regions.empty() && source_.regions.back().first_token == region.first_token) {
            source_.regions.back() = region;
        } else {
            source_.regions.push_back(region);
        }
    }

    [[nodiscard]] Origin origin_of(const Marker& marker) const {
        const std::string file = marker.file();
        // libstdc++ is under c++/<version>, and libc++ under c++/v1.
        const std::string_view version = std::string_view(file).substr(std::min(file.rfind("/c++/"), file.size()));
        const bool is_standard = version.starts_with("/c++/v1/") || (version.size() > 5 && is_digit(version[5]));
        if (marker.system && (is_standard || file.contains("/lib/gcc/") || file.contains("/lib/clang/"))) {
            return Origin::Standard;
        }
        if (is_toolkit_file_(file)) {
            return Origin::Toolkit;
        }
        return marker.system ? Origin::System : Origin::ProjectHeader;
    }

    const IsToolkitFile& is_toolkit_file_;
    Source source_;
    std::vector<Index> open_brackets_;
    std::vector<Origin> includes_{Origin::MainFile};
};

}  // namespace

Index Source::end_offset(Index at) const { return static_cast<Index>(scan(text, tokens[at].offset).end); }

const Region& Source::region_of(Index at) const {
    return *(std::ranges::upper_bound(regions, at, {}, &Region::first_token) - 1);
}

std::optional<Source> read_source(std::string_view text, const IsToolkitFile& is_toolkit_file) {
    return text.size() > max_text_size ? std::nullopt : Lexer(text, is_toolkit_file).run();
}

}  // namespace cukiln::slice
