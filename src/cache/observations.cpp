// Serialised, observations are pairs of fields: a path, and a record that starts with a letter.
//
//   A                  nothing is there
//   D                  a folder is there
//   F                  a file is there
//   P<stamp>           a file with this stamp
//   R<digest><stamp>   a file with this content; the stamp only spares reading it

#include "cache/observations.hpp"

#include "support/format.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

namespace cukiln::cache {
namespace {

constexpr std::size_t digest_size = 32;

std::string presence(const std::optional<Stamp>& stamp) { return !stamp ? "A" : stamp->is_folder ? "D" : "F"; }

bool still_holds(const std::string& path, std::string_view record, const std::optional<Stamp>& stamp) {
    if (!stamp || record.size() <= 1) {
        return record == presence(stamp);
    }
    if (record[0] == 'P') {
        return record.substr(1) == stamp->text();
    }
    if (record.size() > digest_size && record.substr(1 + digest_size) == stamp->text()) {
        return true;
    }
    const std::optional<std::string> content = try_read_file(path);
    return content && record.substr(1, digest_size) == digest_of(*content).hex();
}

}  // namespace

const std::optional<Stamp>& Observations::stamp(const std::string& path) {
    const auto [entry, is_new] = stamps_.try_emplace(path);
    if (is_new) {
        entry->second = stamp_of(path);
    }
    return entry->second;
}

void Observations::require_settled(const std::string& path, const std::optional<Stamp>& stamp) {
    if (!stamp || !stamp->is_settled_by(start_ns_)) {
        spoil(formatted("{} changed as the build ran", path));
    }
}

std::string Observations::read(const std::string& path) {
    std::optional<std::string> content = try_read_file(path);
    const std::optional<Stamp> after = stamps_[path] = stamp_of(path);
    require_settled(path, content ? after : std::nullopt);
    records_[path] = content && after ? "R" + digest_of(*content).hex() + after->text() : "A";
    return std::move(content).value_or("");
}

void Observations::use_stamp(const std::string& path) {
    const std::optional<Stamp>& found = stamp(path);
    require_settled(path, found);
    records_[path] = found ? "P" + found->text() : "A";
}

bool Observations::probe(const std::string& path) {
    // One missing folder answers for every path below it. But Windows resolves `..` without looking, and a server's
    // name is no folder.
    const std::size_t start = !os::is_windows                          ? 1
                              : starts_with_any(path, {"//", R"(\\)"}) ? path.size()
                              : path.contains("..")                    ? path.rfind("..")
                                                                       : 1;
    for (std::size_t slash = path.find('/', start); slash != std::string::npos; slash = path.find('/', slash + 1)) {
        if (const std::string folder = path.substr(0, slash); !stamp(folder)) {
            records_.try_emplace(folder, "A");
            return false;
        }
    }
    const std::optional<Stamp>& found = stamp(path);
    if (records_.try_emplace(path, presence(found)).second && found && !found->is_folder) {
        require_settled(path, found);
    }
    return found && !found->is_folder;
}

void Observations::check_again() {
    for (const auto& [path, record] : records_) {
        if (record.size() > 1) {
            require_settled(path, stamp_of(path));
        }
    }
}

std::string Observations::serialize() const {
    Fields fields;
    for (const auto& [path, record] : records_) {
        fields.push_back(path);
        fields.push_back(record);
    }
    return pack(fields);
}

std::string Observations::for_other_machines(const Rename& rename) const {
    Fields fields;
    for (const auto& [path, record] : records_) {
        append(fields, {rename(path), record.substr(0, 1 + digest_size)});
    }
    return pack(fields);
}

bool Observations::adopt(std::string_view from_other_machine, const Rename& rename) {
    const Fields fields = unpack(from_other_machine).value_or(Fields{""});
    for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
        const std::string path = rename(fields[at]);
        if (fields[at + 1].starts_with('R')) {
            read(path);
        } else {
            records_.try_emplace(path, presence(stamp(path)));
        }
        if (records_[path].substr(0, 1 + digest_size) != fields[at + 1]) {
            return false;
        }
    }
    return fields.size() % 2 == 0;
}

std::optional<Change> first_change(std::string_view serialized) {
    const std::optional<Fields> fields = unpack(serialized);
    if (!fields || fields->size() % 2 != 0) {
        return Change{"changed", "the cache entry"};
    }
    for (std::size_t at = 0; at < fields->size(); at += 2) {
        const std::string& path = (*fields)[at];
        const std::string& record = (*fields)[at + 1];
        if (const std::optional<Stamp> stamp = stamp_of(path); !still_holds(path, record, stamp)) {
            return Change{!stamp ? "disappeared" : record == "A" ? "appeared" : "changed", path};
        }
    }
    return std::nullopt;
}

}  // namespace cukiln::cache
