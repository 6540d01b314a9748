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
    std::string_view text = {};              ///< Empty until it is read.
    slice::NameId guard = slice::none;
    bool is_once = false;
};

/// Finds and reads the files of one run.
class Headers {
public:
    Headers(const std::vector<Folder>& folders, Symbols& symbols) : folders_(folders), symbols_(symbols) {}

    Header* at_path(const std::string& path);
    /// Searches from the folder with this position on. Null if it is in none.
    Header* in_folders(const std::string& name, std::size_t first = 0);
    /// Looks in `folder` first, which is empty or ends with a slash.
    Header* beside(const std::string& folder, const std::string& name);

    /// Reads the file, unless including it would have no effect.
    bool open(Header& header);
    void mark_once(Header& header);

private:
    Header* try_path(std::string path, Owner owner, std::optional<std::size_t> next_folder);
    [[nodiscard]] std::string real_path(const std::string& path);

    const std::vector<Folder>& folders_;
    Symbols& symbols_;
    std::deque<Header> headers_;
    std::unordered_map<std::string, Header*> found_;  ///< By the start of the search and the name.
    std::unordered_map<std::string, Owner> owners_of_folders_;
    std::unordered_map<std::string, std::string> real_folders_;
    std::multimap<std::int64_t, const Header*> once_by_size_;
};

}  // namespace cukiln::preprocess
