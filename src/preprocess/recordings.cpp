// A header's output follows from the state in which it is entered, from what its searches find, and from those files.
// The key stands for the state: it chains the effects of all that came before, and so holds no position in the source.
// The rest is checked by repeating the searches. So other sources, with other -I folders, can use a recording too.
//
// The fields of an entry are varints and texts:
//
//   events    each search with its result, each file read with its stamp, and each `#pragma once`, in order
//   effects   the headers that have a new guard or are now read once, then the names whose macro has changed
//   carry     as it is at the header's end
//   text      the output

#include "preprocess/recordings.hpp"

#include <ranges>

#include "preprocess/macro.hpp"
#include "support/bytes.hpp"

namespace cukiln::preprocess {
namespace {

enum Field : std::uint8_t { events_field, effects_field, carry_field, text_field, field_count };

/// Less than this is read sooner than it is stored.
constexpr std::int64_t least_bytes_read = 32'000;

std::string bytes_of(const Carry& carry) {
    std::string bytes;
    put_flags(bytes, {carry.is_after_edge, carry.is_in_system_text});
    put_varint(bytes, static_cast<std::uint64_t>(carry.counter));
    return bytes;
}

Carry carry_in(std::string_view bytes) {
    const auto [is_after_edge, is_in_system_text] = take_flags<2>(bytes);
    return {is_after_edge, is_in_system_text, static_cast<int>(take_varint(bytes))};
}

/// All that tells one result of a search from another.
std::string bytes_of(const Header* found) {
    std::string bytes;
    if (found != nullptr) {
        put_varint(bytes, found->number);
        put_varint(bytes, std::to_underlying(found->owner));
        bytes += found->path;
    }
    return bytes;
}

bool reads_file(const Event& event) { return event.kind == Event::Kind::Read || event.kind == Event::Kind::ReadCopy; }

void put_event(std::string& bytes, const Event& event) {
    if (event.kind == Event::Kind::Guard) {
        return;
    }
    put_varint(bytes, std::to_underlying(event.kind));
    if (const Search& search = event.search; event.kind == Event::Kind::Found) {
        put_text(bytes, search.name);
        put_flags(bytes, {search.is_angled, search.is_next});
        put_varint(bytes, search.includer->number);
        put_varint(bytes, std::to_underlying(search.owner));
        put_text(bytes, bytes_of(event.header));
    } else {
        put_varint(bytes, event.header->number);
        put_text(bytes, event.header->stamp.text());
    }
}

}  // namespace

std::string Recordings::take_effects(std::span<const Event> events) {
    std::string files;
    for (const Event& event : events) {
        if (event.kind == Event::Kind::Guard || event.kind == Event::Kind::Once) {
            put_varint(files, event.header->number);
            put_text(files, event.kind == Event::Kind::Guard ? symbols_.spelling(event.header->guard) : "");
        }
    }
    std::string bytes;
    put_text(bytes, files);
    for (const slice::NameId name : symbols_.take_changed()) {
        const Symbol& symbol = symbols_[name];
        put_text(bytes, symbols_.spelling(name));
        put_flags(bytes, {symbol.is_poisoned, symbol.macro != nullptr});
        if (symbol.macro != nullptr) {
            put_macro(bytes, *symbol.macro, symbols_);
        }
    }
    return bytes;
}

void Recordings::apply(std::string_view effects) {
    for (std::string_view files = take_text(effects); !files.empty();) {
        Header& header = *headers_.numbered(take_varint(files));
        const std::string_view guard = take_text(files);
        header.guard = guard.empty() ? header.guard : symbols_.intern(guard);
    }
    while (!effects.empty()) {
        const slice::NameId name = symbols_.intern(take_text(effects));
        const auto [is_poisoned, is_defined] = take_flags<2>(effects);
        const Macro* macro = is_defined ? symbols_.keep(take_macro(effects, symbols_)) : nullptr;
        symbols_[name].macro = macro;
        symbols_[name].is_poisoned = is_poisoned;
    }
}

void Recordings::advance(std::string_view effects) { state_ = digest_of(std::array{state_, digest_of(effects)}); }

bool Recordings::repeat_search(std::string_view& events) {
    std::string name(take_text(events));
    const auto [is_angled, is_next] = take_flags<2>(events);
    const Header* includer = headers_.numbered(take_varint(events));
    const auto owner = static_cast<Owner>(take_varint(events));
    return includer != nullptr &&
           take_text(events) == bytes_of(headers_.find({std::move(name), is_angled, is_next, includer, owner}));
}

// Up to the first difference, these are the searches that reading the header is about to make. They need no undoing.
bool Recordings::repeat(std::string_view events) {
    std::vector<Header*> marked;
    bool is_same = true;
    while (is_same && !events.empty()) {
        const auto kind = static_cast<Event::Kind>(take_varint(events));
        if (kind == Event::Kind::Found) {
            is_same = repeat_search(events);
            continue;
        }
        Header* header = headers_.numbered(take_varint(events));
        is_same = header != nullptr && take_text(events) == header->stamp.text() &&
                  (kind == Event::Kind::Once || headers_.is_copy(*header) == (kind == Event::Kind::ReadCopy));
        if (is_same && kind == Event::Kind::Once) {
            headers_.mark_once(*marked.emplace_back(header));
        }
    }
    for (Header* header : is_same ? std::span<Header*>{} : marked) {
        headers_.unmark_once(*header);
    }
    headers_.take_events();
    return is_same;
}

std::optional<Passage> Recordings::replay(const Header& header, const Carry& before) {
    if (memory_.store == nullptr) {
        return std::nullopt;
    }
    advance(take_effects(headers_.take_events()));
    const Digest key = Key("recorded header")
                           .add("state", state_)
                           .add("carry", bytes_of(before))
                           .add("header", bytes_of(&header))
                           .add("place", fs::absolute(header.path).string())
                           .digest();
    cache::Fields fields = memory_.store->get(key).value_or(cache::Fields{});
    if (fields.size() != field_count || !repeat(fields[events_field])) {
        key_ = key;
        first_ = &header;
        return std::nullopt;
    }
    advance(fields[effects_field]);
    apply(symbols_.keep(std::move(fields[effects_field])));
    return Passage{symbols_.keep(std::move(fields[text_field])), carry_in(fields[carry_field])};
}

void Recordings::keep(const Passage& passage) {
    std::vector<Event> events = headers_.take_events();
    events.insert(events.begin(), {Event::Kind::Read, first_});
    cache::Fields fields(field_count);
    fields[effects_field] = take_effects(events);
    advance(fields[effects_field]);

    std::int64_t bytes_read = 0;
    bool is_settled = true;
    for (const Event& event : events | std::views::filter(reads_file)) {
        bytes_read += event.header->stamp.size;
        is_settled &= event.header->stamp.is_settled_by(memory_.start_ns);
    }
    if (const std::optional<Digest> key = std::exchange(key_, {});
        key && is_settled && bytes_read >= least_bytes_read) {
        for (const Event& event : events) {
            put_event(fields[events_field], event);
        }
        fields[carry_field] = bytes_of(passage.after);
        fields[text_field] = passage.text;
        memory_.store->put(*key, fields);
    }
}

}  // namespace cukiln::preprocess
