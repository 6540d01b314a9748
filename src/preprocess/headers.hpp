#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "preprocess/preprocess.hpp"
#include "preprocess/symbols.hpp"
#include "support/files.hpp"

namespace cukiln::preprocess {

/// A file as one spelling reaches it. GCC learns a header's guard anew for each spelling, and its markers show that.
struct Header {
    std::string path;
    Stamp stamp;
    Owner owner = Owner::User;
    std::optional<std::size_t> next_folder;  ///< Where `#include_next` goes on. Nothing for a full path.
    std::size_t number = 0;                  ///< In the order in which the run has found them.
    std::string_view text = {};              ///< Empty until it is read.
    slice::NameId guard = slice::none;
    bool is_once = false;
};

/// What an `#include` or a `__has_include` asks for.
struct Search {
    std::string name;
    bool is_angled = false;
    bool is_next = false;
    const Header* includer = nullptr;
    Owner owner = Owner::User;  ///< Of the includer's text at that place.
};

/// One thing that a run has learned about its files.
struct Event {
    enum class Kind : std::uint8_t { Found, Read, ReadCopy, Once, Guard } kind = Kind::Found;
    const Header* header = nullptr;  ///< Null if a search found none.
    Search search = {};
};

/// Finds and reads the files of one run.
class Headers {
public:
    Headers(const std::vector<Folder>& folders, Symbols& symbols) : folders_(folders), symbols_(symbols) {}

    Header* at_path(const std::string& path);
    /// Searches from the folder with this position on. Null if it is in none.
    Header* in_folders(const std::string& name, std::size_t first = 0);
    /// Looks in `folder` first, which is empty or ends with a slash.
    Header* beside(const std::string& folder, const std::string& name, Owner asker);

    Header* find(Search search);
    /// Null past the last.
    Header* numbered(std::size_t number) { return number < headers_.size() ? &headers_[number] : nullptr; }

    /// Reads the file, unless including it would have no effect.
    bool open(Header& header);
    /// Whether another header's `#pragma once` covers this one.
    bool is_copy(Header& header);
    void mark_once(Header& header);
    void unmark_once(Header& header);
    void set_guard(Header& header, slice::NameId guard);

    /// Those since the last call.
    std::vector<Event> take_events() { return std::exchange(events_, {}); }

private:
    Header* try_path(std::string path, Owner owner, std::optional<std::size_t> next_folder);
    [[nodiscard]] std::string real_path(const std::string& path);
    std::string_view text_of(Header& header);

    const std::vector<Folder>& folders_;
    Symbols& symbols_;
    std::deque<Header> headers_;
    std::unordered_map<std::string, Header*> found_;  ///< By the start of the search and the name.
    std::unordered_map<std::string, Owner> owners_of_folders_;
    std::unordered_map<std::string, std::string> real_folders_;
    std::multimap<std::int64_t, Header*> once_by_size_;
    std::vector<Event> events_;
};

}  // namespace cukiln::preprocess
