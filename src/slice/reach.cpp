#include "slice/reach.hpp"

#include <algorithm>
#include <utility>

namespace cukiln::slice {

Reach::Reach(const Tree& tree, const Rules& rules, const MentionFinder& finder)
    : tree_(tree),
      rules_(rules),
      finder_(finder),
      homes_(tree),
      mention_ranges_(tree.nodes.size(), Range{none, none}),
      position_of_name_(tree.facts.size(), none),
      seen_(tree.facts.size()) {
    restart(false);
}

void Reach::restart(bool is_check) {
    is_check_ = is_check;
    for (const NameId name : std::exchange(seen_names_, {})) {
        seen_[name] = {};
    }
    live_.assign(tree_.nodes.size(), false);
    entered_.assign(tree_.nodes.size(), false);
    offered_.assign(tree_.nodes.size(), false);
    order_.clear();
    waiting_.clear();
    followed_ = 0;
    has_unnamed_ = false;
    is_idle_ = false;
}

std::span<const Mention> Reach::mentions_of(Index id) {
    Range& range = mention_ranges_[id];
    if (range.first == none) {
        range.first = range.end = static_cast<Index>(mentions_.size());
        finder_.find(id, true, mentions_);
        for (std::size_t at = range.first; at < mentions_.size(); ++at) {
            const Mention mention = mentions_[at];
            Index& position = position_of_name_[mention.name];
            if (position == none || position < range.first) {
                position = range.end++;
                mentions_[position] = mention;
            }
            mentions_[position].realms |= mention.realms;
            mentions_[position].uses |= mention.uses;
        }
        mentions_.resize(range.end);
    }
    return std::span(mentions_).subspan(range.first, range.end - range.first);
}

void Reach::add_node(Index id) {
    for (; id != none && !live_[id]; id = tree_.nodes[id].parent) {
        live_[id] = true;
        order_.push_back(id);
    }
}

void Reach::add_mentions(std::span<const Mention> mentions) {
    for (const Mention& mention : mentions) {
        see(mention);
    }
}

void Reach::see(const Mention& mention) {
    Seen& seen = seen_[mention.name];
    const bool may_open_gate = mention.realms.meets(~seen.realms) || (mention.uses & ~seen.uses & any_use) != 0;
    if (!may_open_gate && (mention.uses & ~seen.uses) == 0) {
        return;
    }
    if (seen.uses == 0) {
        seen_names_.push_back(mention.name);
    }
    seen.realms |= mention.realms;
    seen.uses |= mention.uses;
    for (Index at = rules_.first_trigger[mention.name]; at != none; at = rules_.triggers[at].next) {
        const Trigger& trigger = rules_.triggers[at];
        if (!offered_[trigger.node] && trigger.fires(seen.realms, seen.uses)) {
            offer(trigger.node);
        }
    }
    if (const auto waiting = may_open_gate ? waiting_.find(mention.name) : waiting_.end(); waiting != waiting_.end()) {
        for (const Index id : waiting->second) {
            if (!live_[id] && !(is_idle_ && rules_.needs_caller[id]) && passes_gates(id)) {
                add_node(id);
            }
        }
    }
}

bool Reach::passes_gates(Index id) {
    const Gates& gates = gates_.at(id);
    const auto is_open = [&](const Gate& gate) {
        return gate.realms.empty() ? (seen_[gate.name].uses & any_use) != 0 : is_seen(gate.name, gate.realms);
    };
    return std::ranges::all_of(gates.all, is_open) && (gates.any.empty() || std::ranges::any_of(gates.any, is_open));
}

/// The node's name is in use. It becomes live now, or once its class or its gates are.
void Reach::offer(Index id) {
    offered_[id] = true;
    const Node& node = tree_.nodes[id];
    if (node.part <= Part::Declaration || live_[node.parent]) {
        admit(id);
    }
}

void Reach::admit(Index id) {
    const Node& node = tree_.nodes[id];
    if (is_idle_ && rules_.needs_caller[id]) {
        return;
    }
    if (node.part != Part::Declaration && !rules_.has_gates[id]) {
        add_node(id);
        return;
    }
    const auto [entry, is_new] = gates_.try_emplace(id);
    if (is_new) {
        entry->second = gates_of(tree_, homes_, node);
    }
    if (passes_gates(id)) {
        add_node(id);
        return;
    }
    for (const std::vector<Gate>* gates : {&entry->second.all, &entry->second.any}) {
        for (const Gate& gate : *gates) {
            waiting_[gate.name].push_back(id);
        }
    }
}

/// A namespace is in use once it holds a declaration. An empty block is only there to introduce a name.
void Reach::enter_blocks(Index block) {
    for (; block != none && !entered_[block]; block = tree_.nodes[block].parent) {
        entered_[block] = true;
        for (const Mention& mention : mentions_of(block)) {
            see({no_realm, mention.name, any_use});
        }
    }
}

void Reach::close() {
    if (!std::exchange(has_unnamed_, true)) {
        for (const Index id : rules_.unnamed) {
            offer(id);
        }
    }
    for (; followed_ < order_.size(); ++followed_) {
        const Index id = order_[followed_];
        add_mentions(mentions_of(id));
        const Node& node = tree_.nodes[id];
        if (node.part == Part::Declaration) {
            enter_blocks(node.parent);
        }
        for (Index child = id + 1; node.part != Part::Block && child < node.subtree_end;
             child = tree_.nodes[child].subtree_end) {
            if ((rules_.with_parent[child] || offered_[child]) && !(is_check_ && rules_.only_in_program[child])) {
                admit(child);
            }
        }
    }
}

std::vector<Index> Reach::live_nodes() const {
    std::vector<Index> nodes;
    nodes.reserve(order_.size());
    for (Index id = 0; id < live_.size();) {
        if (live_[id]) {
            nodes.push_back(id++);
        } else {
            id = tree_.nodes[id].subtree_end;
        }
    }
    return nodes;
}

}  // namespace cukiln::slice
