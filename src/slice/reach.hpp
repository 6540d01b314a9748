#pragma once

#include <span>
#include <unordered_map>

#include "slice/gates.hpp"
#include "slice/rules.hpp"

namespace cukiln::slice {

/// Follows names from some nodes to everything that they may need. It keeps what it learns for the next walk.
class Reach {
public:
    Reach(const Tree& tree, const Rules& rules, const MentionFinder& finder);

    /// Forgets the last walk. A check leaves out the bodies that only the program needs, unless they are asked for.
    void restart(bool is_check);
    void add_node(Index id);
    void add_mentions(std::span<const Mention> mentions);
    /// Lets in operators and the like, and follows names until nothing more is reached.
    void close();
    /// From here on, what is added only has to be defined: no code will run it.
    void become_idle() { is_idle_ = true; }

    [[nodiscard]] bool is_live(Index id) const { return live_[id]; }
    [[nodiscard]] bool is_seen(NameId name, Realms realms) const {
        return name != none && seen_[name].realms.meets(realms);
    }
    /// In source order.
    [[nodiscard]] std::vector<Index> live_nodes() const;
    /// Valid until the next call of a method that is not const.
    std::span<const Mention> mentions_of(Index id);

private:
    struct Seen {
        Realms realms;
        unsigned uses = 0;
    };

    void see(const Mention& mention);
    void offer(Index id);
    void admit(Index id);
    bool passes_gates(Index id);
    void enter_blocks(Index block);

    const Tree& tree_;
    const Rules& rules_;
    const MentionFinder& finder_;
    Homes homes_;

    std::vector<Range> mention_ranges_;
    std::vector<Mention> mentions_;
    std::vector<Index> position_of_name_;
    std::unordered_map<Index, Gates> gates_;

    std::vector<Seen> seen_;
    std::vector<bool> live_;
    std::vector<bool> entered_;
    std::vector<bool> offered_;
    std::vector<Index> order_;
    std::size_t followed_ = 0;
    std::vector<NameId> seen_names_;
    std::unordered_map<NameId, std::vector<Index>> waiting_;
    bool has_unnamed_ = false;
    bool is_check_ = false;
    bool is_idle_ = false;
};

}  // namespace cukiln::slice
