#pragma once

#include <functional>

#include "cache/store.hpp"
#include "slice/slicer.hpp"

namespace cukiln::plan {

/// Remembers which project declarations a tool has accepted without a word, so that they need no check next time,
/// in this file or any other. A declaration is known by the digest of its own slice.
class CleanRecord {
public:
    /// `tool` stands for the tool and its options. Without a store, nothing is known.
    CleanRecord(std::optional<cache::Store> store, const Digest& tool) : store_(std::move(store)), tool_(tool) {}

    /// The project's declarations that still need a check, less those that are `covered` by another run.
    std::vector<slice::Index> find_unchecked(slice::Slicer& slicer, bool all_bodies,
                                             const std::function<bool(slice::Index)>& covered);
    /// All of them, covered or not, have now been compiled. Those in files that no message names are clean.
    void commit(const Output& messages) const;

private:
    struct Update {
        std::string file;
        Digest key;
        cache::Fields digests;
    };

    std::optional<cache::Store> store_;
    Digest tool_;
    std::vector<Update> updates_;
};

}  // namespace cukiln::plan
