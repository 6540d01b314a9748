#include "slice/emit.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "slice/libstdcxx.hpp"
#include "slice/scanner.hpp"
#include "support/format.hpp"

namespace cukiln::slice {
namespace {

constexpr std::string_view placeholder = "cukiln hidden body ";
constexpr std::string_view begin_quiet = "\n#pragma nv_diagnostic push\n#pragma nv_diag_suppress 177,550";
constexpr std::string_view mark_used = "__attribute__((unused))";
constexpr std::string_view end_quiet = "\n#pragma nv_diagnostic pop";

class Layout {
public:
    Layout(const Tree& tree, const Rules& rules, const Selection& selection)
        : tree_(tree), rules_(rules), selection_(selection), live_(selection.live) {}

    std::vector<Piece> make() && {
        while (!live_.empty()) {
            add_next_node();
        }
        add_pragmas_before(tree_.source.token_count);
        return std::move(pieces_);
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which has a limit.
    void add_next_node() {
        const Index id = live_.front();
        const Node& node = tree_.nodes[id];
        live_ = live_.subspan(1);
        if (node.part == Part::Block) {
            Index brace = node.first;
            while (tree_.source.kind(brace) != Kind::OpenBrace) {
                brace = tree_.source.after(brace);
            }
            add_run({node.first, brace + 1});
            while (!live_.empty() && live_.front() < node.subtree_end) {
                add_next_node();
            }
            add_run({node.end - 1, node.end});
            return;
        }
        if (id == selection_.small_stream_setup) {
            pieces_.push_back({{}, libstdcxx::small_stream_setup});
            return;
        }
        const bool is_quiet = std::ranges::binary_search(selection_.quiet, id);
        if (is_quiet) {
            add_pragmas_before(node.first);
            pieces_.push_back({{}, begin_quiet});
        }
        if (std::ranges::binary_search(selection_.used, id)) {
            add_pragmas_before(node.first);
            pieces_.push_back({{}, mark_used});
        }
        Index at = node.first;
        for (Index child = id + 1; child < node.subtree_end; child = tree_.nodes[child].subtree_end) {
            add_run({at, tree_.nodes[child].first});
            if (!live_.empty() && live_.front() == child) {
                add_next_node();
            } else if (tree_.nodes[child].part == Part::Body) {
                pieces_.push_back({{}, stub_body});
            }
            at = tree_.nodes[child].end;
        }
        add_run({at, node.end});
        pieces_.back().can_hide |= rules_.hidden[id];
        if (is_quiet) {
            pieces_.push_back({{}, end_quiet});
        }
    }

    void add_run(Range run) {
        for (auto name = std::ranges::upper_bound(rules_.gets_plus, run.first);
             name != rules_.gets_plus.end() && *name < run.end; ++name) {
            add_tokens({std::exchange(run.first, *name), *name});
            pieces_.push_back({{}, "+"});
        }
        add_tokens(run);
    }

    void add_tokens(Range run) {
        if (run.first < run.end) {
            add_pragmas_before(run.first);
            pieces_.push_back({run, {}});
            position_ = run.end;
        }
    }

    /// Keeps the state that dropped text sets, less each push and pop that now has nothing between them.
    void add_pragmas_before(Index end) {
        const std::vector<Pragma>& all = tree_.source.pragmas;
        if (next_pragma_ == all.size() || all[next_pragma_].token >= end) {
            return;
        }
        std::array<std::vector<Index>, Pragma::families> kept;
        std::array<std::vector<std::size_t>, Pragma::families> pushes;
        for (; next_pragma_ < all.size() && all[next_pragma_].token < end; ++next_pragma_) {
            const Pragma& pragma = all[next_pragma_];
            if (pragma.token < position_ || pragma.role >= Pragma::Role::Attached) {
                continue;
            }
            std::vector<Index>& family = kept[pragma.family];
            std::vector<std::size_t>& open = pushes[pragma.family];
            if (pragma.role == Pragma::Role::Pop && !open.empty()) {
                family.resize(open.back());
                open.pop_back();
                continue;
            }
            if (pragma.role == Pragma::Role::Push) {
                open.push_back(family.size());
            }
            family.push_back(pragma.token);
        }
        std::vector<Index> tokens;
        for (const std::vector<Index>& family : kept) {
            tokens.append_range(family);
        }
        std::ranges::sort(tokens);
        for (const Index token : tokens) {
            pieces_.push_back({{token, token + 1}, {}});
        }
    }

    const Tree& tree_;
    const Rules& rules_;
    Selection selection_;
    std::span<const Index> live_;  ///< Those still to come.
    std::vector<Piece> pieces_;
    Index position_ = 0;
    std::size_t next_pragma_ = 0;
};

/// Writes the line marker and padding that put the next token where it was.
class Placer {
public:
    explicit Placer(const Source& source) : source_(source) {}

    void place(Index token, std::string& out) {
        constexpr std::size_t widest_padding =
            4096;  // A line with many declarations must not cost its length for each.
        const Region& region = source_.region_of(token);
        if (&region != region_ || source_.tokens[token].offset < offset_) {
            region_ = &region;
            offset_ = region.offset;
            line_ = region.marker.line;
            line_start_ = offset_;
        }
        const std::string_view passed = source_.text.substr(offset_, source_.tokens[token].offset - offset_);
        if (const auto newlines = std::ranges::count(passed, '\n'); newlines > 0) {
            line_ += static_cast<unsigned>(newlines);
            line_start_ = offset_ + passed.rfind('\n') + 1;
        }
        offset_ += passed.size();
        out += formatted("\n# {} {}{}{}\n", line_, region.marker.quoted_file, region.marker.system ? " 3" : "",
                         region.marker.extern_c ? " 4" : "");
        out.append(std::min(offset_ - line_start_, widest_padding), ' ');
    }

private:
    const Source& source_;
    const Region* region_ = nullptr;
    std::size_t offset_ = 0;
    std::size_t line_start_ = 0;
    unsigned line_ = 0;
};

void append_code(const Source& source, std::size_t offset, std::size_t end, std::string& out) {
    for (auto include = std::ranges::lower_bound(source.includes, offset);
         include != source.includes.end() && *include < end; ++include) {
        out += source.text.substr(offset, *include - offset);
        offset = source.text.find('\n', *include);
    }
    out += source.text.substr(offset, end - offset);
}

}  // namespace

std::vector<Piece> pieces_of(const Tree& tree, const Rules& rules, const Selection& selection) {
    return Layout(tree, rules, selection).make();
}

std::string text_of(const Source& source, std::span<const Piece> pieces, bool hide) {
    // The first markers name the main file and, in a debug build, the working folder.
    std::string out(source.text.substr(0, source.text.find('\n')));
    if (const std::string_view second =
            source.text.substr(out.size(), source.text.find('\n', out.size() + 1) - out.size());
        second.ends_with("//\"")) {
        out += second;
    }
    Placer placer(source);
    for (std::size_t at = 0; at < pieces.size(); ++at) {
        if (!pieces[at].text.empty()) {
            out.append(out.back() == '\n' ? "" : " ").append(pieces[at].text);
            continue;
        }
        const Index first = pieces[at].tokens.first;
        if (hide && pieces[at].can_hide) {
            out += formatted(" {{ __asm__(\"{}{}\"); }}", placeholder, first);
            continue;
        }
        while (at + 1 < pieces.size() && pieces[at + 1].text.empty() && !(hide && pieces[at + 1].can_hide) &&
               pieces[at + 1].tokens.first == pieces[at].tokens.end) {
            ++at;
        }
        const Index last = pieces[at].tokens.end - 1;
        placer.place(first, out);
        append_code(source, source.tokens[first].offset, source.end_offset(last), out);
        out += source.text[source.tokens[last].offset] == '#' ? "\n" : "";
    }
    return out += '\n';
}

std::optional<std::string> reveal(const Source& source, std::string_view generated) {
    const std::string opening = formatted("__asm__(\"{}", placeholder);
    constexpr std::string_view closing = "\");";
    Placer placer(source);
    std::string out;
    for (std::size_t at = 0; (at = generated.find(opening)) != std::string_view::npos;) {
        out += generated.substr(0, at);
        generated.remove_prefix(at + opening.size());
        Index brace = none;
        generated.remove_prefix(static_cast<std::size_t>(
            std::from_chars(generated.data(), generated.data() + generated.size(), brace).ptr - generated.data()));
        if (brace >= source.token_count || source.kind(brace) != Kind::OpenBrace || !generated.starts_with(closing)) {
            return std::nullopt;
        }
        generated.remove_prefix(closing.size());
        placer.place(brace, out);
        append_code(source, source.tokens[brace].offset, source.end_offset(source.after(brace) - 1), out);
        placer.place(brace, out);  // The tool counts its lines on from here.
    }
    out += generated;
    return out.find(placeholder) == std::string::npos ? std::optional(std::move(out)) : std::nullopt;
}

Digest PieceDigester::digest(std::span<const Piece> pieces) {
    std::vector<Digest> parts;
    parts.reserve(pieces.size());
    for (const Piece& piece : pieces) {
        if (!piece.text.empty()) {
            parts.push_back(digest_of(piece.text));
            continue;
        }
        const auto [run, is_new] = runs_.try_emplace(pair_of(piece.tokens.first, piece.tokens.end));
        if (is_new) {
            const Index offset = source_.tokens[piece.tokens.first].offset;
            run->second =
                digest_of_tokens(source_.text.substr(offset, source_.end_offset(piece.tokens.end - 1) - offset));
            run->second.low +=
                static_cast<unsigned>(source_.region_of(piece.tokens.first).origin);  // It decides which warnings show.
        }
        parts.push_back(run->second);
        parts.back().high +=
            piece.can_hide ? 1 : 0;  // It then reaches the host compiler as written, not as regenerated.
    }
    return digest_of(parts);
}

}  // namespace cukiln::slice
