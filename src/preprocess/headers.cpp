#include "preprocess/headers.hpp"

#include <cerrno>

#include "preprocess/lexer.hpp"
#include "support/format.hpp"

namespace cukiln::preprocess {

std::string Headers::real_path(const std::string& path) {
    if (fs::is_symlink(path)) {
        return fs::canonical(path).string();
    }
    const std::size_t name = path.rfind('/') + 1;
    const auto [folder, is_new] = real_folders_.try_emplace(path.substr(0, name));
    if (is_new) {
        folder->second = (fs::canonical(folder->first + ".") / "").string();
    }
    return folder->second + path.substr(name);
}

Header* Headers::try_path(std::string path, Owner owner, std::optional<std::size_t> next_folder) {
    const std::optional<Stamp> stamp = stamp_of(path);
    if (!stamp && errno != ENOENT && errno != ENOTDIR) {
        throw Error("{}: {}", path, last_file_error());
    }
    if (!stamp || stamp->is_folder) {
        return nullptr;
    }
    // GCC calls a system header by its real path where that is shorter.
    if (std::string real = owner == Owner::User ? path : real_path(path); real.size() < path.size()) {
        path = std::move(real);
    }
    if (path.find_first_of("\"\\\n") != std::string::npos) {
        throw Error("a path that needs escapes");
    }
    return &headers_.emplace_back(Header{std::move(path), *stamp, owner, next_folder, headers_.size()});
}

Header* Headers::at_path(const std::string& path) {
    const auto [entry, is_new] = found_.try_emplace(path);
    return is_new ? entry->second = try_path(path, Owner::User, std::nullopt) : entry->second;
}

Header* Headers::in_folders(const std::string& name, std::size_t first) {
    const auto [entry, is_new] = found_.try_emplace(formatted("{}\n{}", first, name));
    for (std::size_t at = first; is_new && entry->second == nullptr && at < folders_.size(); ++at) {
        const std::string& folder = folders_[at].path;
        entry->second =
            try_path(formatted("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name), folders_[at].owner, at + 1);
    }
    return entry->second;
}

Header* Headers::beside(const std::string& folder, const std::string& name, Owner asker) {
    const Owner owner = owners_of_folders_.try_emplace(folder, asker).first->second;
    const auto [entry, is_new] = found_.try_emplace(formatted("{}\n\n{}", folder, name));
    Header*& found = entry->second;
    if (is_new) {
        found = try_path(folder + name, owner, 0);
    }
    return found != nullptr ? found : found = in_folders(name);
}

Header* Headers::find(Search search) {
    const Header& includer = *search.includer;
    Header* found = search.name.starts_with('/')             ? at_path(search.name)
                    : search.is_next && includer.next_folder ? in_folders(search.name, *includer.next_folder)
                    : search.is_angled
                        ? in_folders(search.name)
                        : beside(includer.path.substr(0, includer.path.rfind('/') + 1), search.name, search.owner);
    events_.push_back({Event::Kind::Found, found, std::move(search)});
    return found;
}

std::string_view Headers::text_of(Header& header) {
    if (header.text.empty()) {
        // A pipe or device may give its text only once, and that must go to whoever does the whole job.
        if (header.stamp.size == 0 && !fs::is_regular_file(header.path)) {
            throw Error("{} is no plain file", header.path);
        }
        header.text = symbols_.keep(prepared_text(read_file(header.path)));
    }
    return header.text;
}

bool Headers::open(Header& header) {
    if (header.is_once || (header.guard != slice::none && symbols_[header.guard].macro != nullptr)) {
        return false;
    }
    text_of(header);
    const bool is_covered = is_copy(header);
    events_.push_back({is_covered ? Event::Kind::ReadCopy : Event::Kind::Read, &header});
    return !is_covered;
}

// GCC takes a file with the same text, from the same second, for the same file.
bool Headers::is_copy(Header& header) {
    constexpr std::int64_t second = 1'000'000'000;
    const auto [first, end] = once_by_size_.equal_range(header.stamp.size);
    return std::any_of(first, end, [&](const auto& entry) {
        return entry.second->stamp.modified_ns / second == header.stamp.modified_ns / second &&
               text_of(*entry.second) == text_of(header);
    });
}

void Headers::mark_once(Header& header) {
    if (!std::exchange(header.is_once, true)) {
        once_by_size_.emplace(header.stamp.size, &header);
        events_.push_back({Event::Kind::Once, &header});
    }
}

void Headers::unmark_once(Header& header) {
    header.is_once = false;
    std::erase_if(once_by_size_, [&](const auto& entry) { return entry.second == &header; });
}

void Headers::set_guard(Header& header, slice::NameId guard) {
    header.guard = guard;
    events_.push_back({Event::Kind::Guard, &header});
}

}  // namespace cukiln::preprocess
