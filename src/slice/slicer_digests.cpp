// What stands for a slice, a declaration or a whole file in a cache key.

#include <algorithm>

#include "slice/slicer.hpp"

namespace cukiln::slice {

Digest Slicer::digest(const Slice& slice) {
    return slice.uses_positions ? digest_of(text(slice)) : digester_.digest(slice.pieces);
}

Digest Slicer::digest_of_project_layout(const Slice& slice) const {
    std::vector<Piece> pieces;
    std::ranges::copy_if(slice.pieces, std::back_inserter(pieces), [&](const Piece& piece) {
        return piece.text.empty() && is_project(tree_.source.region_of(piece.tokens.first).origin);
    });
    return digest_of(text_of(tree_.source, pieces, false));
}

bool Slicer::is_host_code(const Node& node) const {
    if (node.part == Part::Block) {
        return false;
    }
    const Declaration& d = tree_.declaration_of(node);
    if (node.origin == Origin::Standard) {
        return !d.on_device;
    }
    bool is_host = d.form == Form::Function && !d.on_device && !d.is_constexpr &&
                   (tree_.source.kind(d.name.name) != Kind::Name ||
                    !tree_.facts[tree_.source.name(d.name.name)].has_device_prototype);
    // Attributes and pragmas in a body may belong to a lambda or local class that the GPU runs.
    for (Index at = d.body; is_host && at < d.end; ++at) {
        is_host = tree_.source.kind(at) != Kind::Attribute && tree_.source.kind(at) != Kind::Pragma;
    }
    return is_host;
}

Digest Slicer::digest_without_host_code(const Slice& slice) {
    std::vector<Index> rest;
    Index skip_until = 0;
    for (const Index id : slice.live) {
        if (id >= skip_until && is_host_code(tree_.nodes[id])) {
            skip_until = tree_.nodes[id].subtree_end;
        } else if (id >= skip_until) {
            while (!rest.empty() && tree_.nodes[rest.back()].part == Part::Block &&
                   tree_.nodes[rest.back()].subtree_end <= id) {
                rest.pop_back();  // Nothing is left in it.
            }
            rest.push_back(id);
        }
    }
    return digester_.digest(pieces_of(tree_, rules_, {rest}));
}

Digest Slicer::digest(Index declaration) {
    const Piece whole{{tree_.nodes[declaration].first, tree_.nodes[declaration].end}, {}};
    return digester_.digest(std::span(&whole, 1));
}

Digest Slicer::scopes_around(Index id) {
    std::vector<Piece> heads;
    for (Index block = tree_.nodes[id].parent; block != none; block = tree_.nodes[block].parent) {
        const Index first = tree_.nodes[block].first;
        Index brace = first;
        while (brace < tree_.nodes[block].end && tree_.source.kind(brace) != Kind::OpenBrace) {
            ++brace;
        }
        heads.push_back({{first, brace}, {}});
    }
    return digester_.digest(heads);
}

Identity Slicer::identity() {
    std::vector<Piece> main_file;
    for (const Index id : project_declarations()) {
        const Node& node = tree_.nodes[id];
        const Declaration& d = tree_.declaration_of(node);
        const bool is_shared =
            d.is_static || d.is_inline || d.is_const || d.is_constexpr || node.in_template || node.in_unnamed_namespace;
        if (d.is_definition && (d.form == Form::Function || d.form == Form::Variable) && !is_shared &&
            node.origin == Origin::MainFile) {
            const Piece head{{node.first, std::min({d.body, d.initializer, d.end})}, {}};
            return {Key("definition")
                        .add("head", digester_.digest(std::span(&head, 1)))
                        .add("scope", scopes_around(id))
                        .digest(),
                    true};
        }
        if (node.origin == Origin::MainFile) {
            main_file.push_back({{node.first, node.end}, {}});
        }
    }
    return {digester_.digest(main_file), false};
}

}  // namespace cukiln::slice
