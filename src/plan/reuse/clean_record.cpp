// One entry for each tool and project file holds the digests of its clean slices, the newest last:
// that of the whole file, for the usual case, and those of small groups of declarations, for after an edit.
// The groups wait for the file's second visit, so that a file which is compiled once does not pay for them.

#include "plan/reuse/clean_record.hpp"

#include <algorithm>
#include <bit>

namespace cukiln::plan {
namespace {

using slice::Index;

constexpr std::size_t groups_per_file = 8;
constexpr std::ptrdiff_t digests_per_file = 1024;

/// Groups end where a declaration's digest says so, which lets most of them survive an insertion.
std::vector<std::span<const Index>> groups_of(std::span<const Index> declarations, slice::Slicer& slicer) {
    const std::size_t usual_size = std::bit_ceil(declarations.size() / groups_per_file + 1);
    std::vector<std::span<const Index>> groups;
    for (std::size_t first = 0, at = 0; at < declarations.size(); ++at) {
        if (at + 1 == declarations.size() ||
            (at - first >= usual_size / 4 && slicer.digest(declarations[at]).high % usual_size == 0)) {
            groups.push_back(declarations.subspan(first, at + 1 - first));
            first = at + 1;
        }
    }
    return groups;
}

}  // namespace

std::vector<Index> CleanRecord::find_unchecked(slice::Slicer& slicer, bool all_bodies,
                                               const std::function<bool(Index)>& covered) {
    std::vector<Index> unchecked;
    const auto add_uncovered = [&](std::span<const Index> group) {
        std::ranges::remove_copy_if(group, std::back_inserter(unchecked), covered);
    };
    for (const slice::ProjectFile& file : slicer.project_files()) {
        if (!store_ || std::ranges::all_of(file.declarations, covered)) {
            add_uncovered(file.declarations);
            continue;
        }
        const std::string name = fs::path(file.name.substr(1, file.name.size() - 2)).filename().string();
        const Digest key = Key("clean declarations")
                               .add("tool", tool_)
                               .add("file", name)
                               .add("bodies", all_bodies ? "all" : "own")
                               .digest();
        cache::Fields known = store_->get(key).value_or(cache::Fields{});
        const auto is_new = [&](std::span<const Index> group) {
            const std::string digest = slicer.digest(slicer.slice({.checked = group, .all_bodies = all_bodies})).hex();
            const bool was_known = std::erase(known, digest) > 0;
            known.push_back(digest);
            return !was_known;
        };
        const std::size_t known_before = known.size();
        const bool file_is_new = is_new(file.declarations);
        if (!file_is_new && known_before > 1) {
            continue;
        }
        if (known_before == 0) {
            add_uncovered(file.declarations);
        } else {
            for (const std::span<const Index> group : groups_of(file.declarations, slicer)) {
                const bool is_whole = group.size() == file.declarations.size();
                if ((is_whole || (!std::ranges::all_of(group, covered) && is_new(group))) && file_is_new) {
                    add_uncovered(group);
                }
            }
        }
        known.erase(known.begin(), known.end() - std::min(std::ssize(known), digests_per_file));
        updates_.push_back({name, key, std::move(known)});
    }
    return unchecked;
}

void CleanRecord::commit(const Output& messages) const {
    const std::string text = messages.out + messages.err;
    // A template's messages come once, and name only the first of its users.
    if (text.contains("instantiation") || text.contains("note")) {
        return;
    }
    for (const Update& update : updates_) {
        // Tools spell other characters each in their own way.
        const bool is_plain =
            std::ranges::all_of(update.file, [](char c) { return c >= ' ' && c <= '~' && c != '\\'; });
        if (store_ && (text.empty() || (is_plain && !text.contains(update.file)))) {
            store_->put(update.key, update.digests);
        }
    }
}

}  // namespace cukiln::plan
