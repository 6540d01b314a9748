#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "slice/rules.hpp"
#include "slice/tree.hpp"
#include "support/hash.hpp"

namespace cukiln::slice {

inline constexpr std::string_view stub_body = "{ for (;;) {} }";

/// A run of source tokens, or a fixed text that takes no place in the source.
struct Piece {
    Range tokens;
    std::string_view text;
    bool can_hide = false;
};

/// Nodes, each list in source order.
struct Selection {
    std::span<const Index> live;        ///< A body that is not live becomes a stub.
    std::span<const Index> quiet = {};  ///< Nothing in these gets a warning about being unused.
    std::span<const Index> used = {};   ///< Functions that get no such warning, though what is in them may.
    Index small_stream_setup = none;    ///< It is written as the text of that name.
};

std::vector<Piece> pieces_of(const Tree& tree, const Rules& rules, const Selection& selection);

/// Preprocessed text in which every token has its old file, line and column.
/// With `hide`, the bodies that can be hidden are left out, and a placeholder marks each.
std::string text_of(const Source& source, std::span<const Piece> pieces, bool hide);

/// Puts the hidden bodies into text that a tool has generated from a slice. Nothing if a placeholder is mangled.
std::optional<std::string> reveal(const Source& source, std::string_view generated);

/// Digests pieces without regard to layout, and remembers each run for the next call.
class PieceDigester {
public:
    explicit PieceDigester(const Source& source) : source_(source) {}
    Digest digest(std::span<const Piece> pieces);

private:
    const Source& source_;
    std::unordered_map<std::uint64_t, Digest> runs_;
};

}  // namespace cukiln::slice
