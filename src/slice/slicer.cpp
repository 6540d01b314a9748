#include "slice/slicer.hpp"

#include <algorithm>

#include "slice/implied.hpp"
#include "slice/libstdcxx.hpp"

namespace cukiln::slice {
namespace {

std::vector<ProjectFile> find_project_files(const Tree& tree) {
    std::vector<ProjectFile> files;
    std::unordered_map<std::string_view, std::size_t> positions;
    for (Index id = 0; id < tree.nodes.size(); ++id) {
        if (const Node& node = tree.nodes[id]; node.part == Part::Declaration && is_project(node.origin)) {
            const std::string_view name = tree.source.region_of(node.first).marker.quoted_file;
            const auto [position, is_new] = positions.try_emplace(name, files.size());
            if (is_new) {
                files.push_back({name, {}});
            }
            files[position->second].declarations.push_back(id);
        }
    }
    return files;
}

std::vector<Mention> global_mentions(const Names& names, std::initializer_list<std::string_view> lists) {
    std::vector<Mention> mentions;
    for (const std::string_view list : lists) {
        add_mentions(names, list, mentions);
    }
    for (Mention& mention : mentions) {
        mention = {global_realm, mention.name, any_use};
    }
    return mentions;
}

}  // namespace

std::unique_ptr<Slicer> Slicer::create(std::string_view text, const Options& options) {
    std::optional<Source> source = read_source(text, options.is_toolkit_file);
    std::optional<Tree> tree = source ? parse(std::move(*source)) : std::nullopt;
    return tree ? std::make_unique<Slicer>(std::move(*tree), options) : nullptr;
}

Slicer::Slicer(Tree tree, const Options& options)
    : side_(options.side),
      for_clang_(options.for_clang),
      tree_(std::move(tree)),
      finder_(tree_),
      rules_(make_rules(tree_, find_effects(tree_, finder_, options), options)),
      reach_(tree_, rules_, finder_),
      digester_(tree_.source),
      project_files_(find_project_files(tree_)),
      always_(global_mentions(tree_.source.names,
                              {implied::by_optimiser, implied::by_launch_code, for_clang_ ? implied::by_clang : "",
                               side_ == Side::Device ? implied::by_device_compiler : ""})),
      host_math_(global_mentions(tree_.source.names, {implied::host_math})),
      by_host_math_(global_mentions(tree_.source.names, {implied::by_host_math})),
      positions_(global_mentions(tree_.source.names, {implied::positions})) {
    for (Mention mention :
         global_mentions(tree_.source.names,
                         {implied::by_language,
                          options.has_extended_lambdas && side_ == Side::Host ? implied::by_extended_lambdas : ""})) {
        mention.realms |= tree_.realms.enter(tree_.source.names.find("std"), global_realm);
        always_.push_back(mention);
    }
    const auto setup = std::ranges::find_if(rules_.roots, [&](Index id) {
        const Node& node = tree_.nodes[id];
        const Declaration& d = tree_.declaration_of(node);
        return node.origin == Origin::Standard && d.form == Form::Variable && node.parent != none &&
               tree_.source.spelling(d.name.name) == libstdcxx::stream_setup;
    });
    if (setup != rules_.roots.end() && !options.describes_types) {
        stream_setup_ = *setup;
        rules_.roots.erase(setup);
    }
}

std::vector<OuterName> Slicer::device_variables() const {
    std::vector<OuterName> names;
    for (const Node& node : tree_.nodes) {
        if (node.part != Part::Declaration) {
            continue;
        }
        if (const Declaration& d = tree_.declaration_of(node);
            d.form == Form::Variable && d.on_device && !d.is_device_builtin) {
            const std::string space(node.lookup_namespace == none ? ""
                                                                  : tree_.source.names[node.lookup_namespace].spelling);
            tree_.for_declared_names(d, [&](Index at) {
                names.push_back({space, std::string(tree_.source.spelling(at)), is_library_object(node, d)});
            });
        }
    }
    return names;
}

void Slicer::keep(std::span<const OuterName> names) {
    for (const OuterName& outer : names) {
        std::vector<Mention>& kept = outer.is_idle ? kept_idle_ : kept_;
        const NameId space = tree_.source.names.find(outer.space);
        if (const NameId name = tree_.source.names.find(outer.name); name != none) {
            kept.push_back({global_realm | tree_.realms.enter(space, all_realms), name, any_use});
        }
        if (space != none) {
            kept.push_back({no_realm, space, any_use});
        }
    }
}

Slice Slicer::slice(const Request& request) {
    reach_.restart(!request.program);
    reach_.add_mentions(always_);
    if (request.program) {
        reach_.add_mentions(kept_);
    }
    for (const Index id : rules_.roots) {
        // What the slicer does not understand may declare anything, and a directive changes what every name means.
        const Form form = tree_.declaration_of(tree_.nodes[id]).form;
        if (request.program || form == Form::Unclassified || form == Form::UsingDirective) {
            reach_.add_node(id);
        }
        // The host compiler would call a static function unused if all its callers were dropped.
        if (request.program && side_ == Side::Host && form == Form::Function && is_warned_if_unused(id)) {
            for (const Index user : users_of(id)) {
                if (tree_.nodes[user].part != Part::Body || rules_.with_parent[user]) {
                    reach_.add_node(user);
                }
            }
        }
    }
    for (const Index id : request.checked) {
        add_whole(id, request.all_bodies);
        for (const Index user :
             side_ == Side::Device && is_warned_if_unused(id) ? users_of(id) : std::vector<Index>{}) {
            if (request.beside == nullptr || !std::ranges::binary_search(request.beside->live, user)) {
                reach_.add_node(user);
            }
        }
    }

    Slice slice;
    slice.uses_host_math = close_with_host_math();
    if (request.program) {
        add_idle_roots();
        slice.uses_host_math = close_with_host_math();
    }
    const bool sets_up_streams = request.program && stream_setup_ != none;
    const bool shrinks_setup =
        sets_up_streams && !reach_.is_seen(tree_.source.names.find(libstdcxx::stream_base), all_realms);
    if (sets_up_streams) {
        reach_.add_node(shrinks_setup ? tree_.nodes[stream_setup_].parent : stream_setup_);
        reach_.close();
    }
    slice.uses_positions = is_seen(positions_);
    slice.live = reach_.live_nodes();
    if (shrinks_setup) {
        slice.live.insert(std::ranges::lower_bound(slice.live, stream_setup_), stream_setup_);
    }

    std::vector<Index> checked(request.checked.begin(), request.checked.end());
    std::ranges::sort(checked);
    std::ranges::copy_if(slice.live, std::back_inserter(slice.quiet), [&](Index id) {
        return side_ == Side::Device && !for_clang_ && is_warned_if_unused(id) &&
               !std::ranges::binary_search(checked, id) &&
               !std::ranges::all_of(users_of(id), [&](Index user) { return reach_.is_live(user); });
    });
    std::vector<Index> used;
    std::ranges::copy_if(checked, std::back_inserter(used),
                         [&](Index id) { return request.beside != nullptr && is_judged_in(*request.beside, id); });
    slice.pieces = pieces_of(tree_, rules_, {slice.live, slice.quiet, used, shrinks_setup ? stream_setup_ : none});
    return slice;
}

bool Slicer::close_with_host_math() {
    reach_.close();
    const bool uses_host_math = side_ == Side::Host && is_seen(host_math_);
    if (uses_host_math) {
        reach_.add_mentions(by_host_math_);
        reach_.close();
    }
    return uses_host_math;
}

void Slicer::add_idle_roots() {
    reach_.become_idle();
    reach_.add_mentions(kept_idle_);
    for (const Index id : rules_.idle_roots) {
        reach_.add_node(id);
    }
}

bool Slicer::is_seen(std::span<const Mention> mentions) const {
    return std::ranges::any_of(mentions,
                               [&](const Mention& mention) { return reach_.is_seen(mention.name, mention.realms); });
}

void Slicer::add_whole(Index declaration, bool all_bodies) {
    for (Index id = declaration; id < tree_.nodes[declaration].subtree_end; ++id) {
        if (all_bodies || tree_.nodes[id].part != Part::Body) {
            reach_.add_node(id);
        }
    }
}

// cicc spares everything in headers, and the host compiler inline functions.
bool Slicer::is_warned_if_unused(Index id) const {
    const Node& node = tree_.nodes[id];
    if (node.part != Part::Declaration || !is_project(node.origin)) {
        return false;
    }
    const Declaration& d = tree_.declaration_of(node);
    const bool is_constant = d.form == Form::Variable && (d.is_const || d.is_constexpr);
    const bool is_internal = d.is_static || node.in_unnamed_namespace || is_constant;
    return is_internal && (side_ == Side::Device ? node.origin == Origin::MainFile : !d.is_inline && !d.is_constexpr);
}

bool Slicer::is_judged_in(const Slice& slice, Index id) const {
    const Node& node = tree_.nodes[id];
    const Kind first = tree_.source.kind(node.first);
    const bool takes_attribute = first == Kind::Static || first == Kind::BuiltinType || first == Kind::Name;
    return side_ == Side::Device && !for_clang_ && tree_.declaration_of(node).form == Form::Function &&
           takes_attribute && is_warned_if_unused(id) && holds(slice, id, false);
}

std::vector<Index> Slicer::users_of(Index declaration) {
    if (project_users_.empty()) {
        for (const Index user : project_declarations()) {
            for (Index id = user; id < tree_.nodes[user].subtree_end; ++id) {
                for (const Mention& mention : reach_.mentions_of(id)) {
                    project_users_[mention.name].push_back(id);
                }
            }
        }
    }
    // Past this many, one of them is taken to be a real use, so that a name with many overloads costs no more than its
    // text.
    constexpr std::size_t most_users = 64;
    std::vector<Index> users;
    for (Index id = declaration; id < tree_.nodes[declaration].subtree_end; ++id) {
        tree_.for_declared_names(tree_.declaration_of(tree_.nodes[id]), [&](Index at) {
            const std::vector<Index>& all = project_users_[tree_.source.name(at)];
            users.insert(users.end(), all.end() - static_cast<std::ptrdiff_t>(std::min(all.size(), most_users)),
                         all.end());
        });
    }
    return users;
}

std::vector<Index> Slicer::project_declarations() const {
    std::vector<Index> all;
    for (const ProjectFile& file : project_files_) {
        all.append_range(file.declarations);
    }
    return all;
}

std::vector<Index> Slicer::declarations_from(Origin origin) const {
    std::vector<Index> all = project_declarations();
    std::erase_if(all, [&](Index id) { return tree_.nodes[id].origin != origin; });
    return all;
}

bool Slicer::holds(const Slice& slice, Index declaration, bool all_bodies) const {
    const Index end = all_bodies ? tree_.nodes[declaration].subtree_end : declaration + 1;
    return !std::ranges::binary_search(slice.quiet, declaration) &&
           std::ranges::lower_bound(slice.live, end) - std::ranges::lower_bound(slice.live, declaration) ==
               end - declaration;
}

bool Slicer::adds_device_code(const Slice& slice, const Slice& other) const {
    return std::ranges::any_of(slice.live, [&](Index id) {
        const Node& node = tree_.nodes[id];
        return node.part == Part::Body && is_project(node.origin) && tree_.declaration_of(node).on_device &&
               !std::ranges::binary_search(other.live, id);
    });
}

std::size_t Slicer::shared_size(const Slice& slice, const Slice& other) const {
    std::vector<Index> shared;
    std::ranges::set_intersection(slice.live, other.live, std::back_inserter(shared));
    std::size_t size = 0;
    for (const Piece& piece : pieces_of(tree_, rules_, {shared})) {
        size += piece.text.empty()
                    ? tree_.source.tokens[piece.tokens.end - 1].offset - tree_.source.tokens[piece.tokens.first].offset
                    : 0;
    }
    return size;
}

}  // namespace cukiln::slice
