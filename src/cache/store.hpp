#pragma once

#include "cache/fields.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"

namespace cukiln::cache {

struct Usage {
    std::int64_t entries = 0;
    std::int64_t bytes = 0;
};

/// A content-addressed store in a folder. Any number of processes may share it without locks.
/// A damaged, full, read-only or deleted folder only makes `get` miss and `put` do nothing.
class Store {
public:
    Store(fs::path folder, std::int64_t size_limit) : folder_(std::move(folder)), size_limit_(size_limit) {}
    /// As CUKILN_CACHE_DIR and CUKILN_CACHE_SIZE say. Nothing if the user has no cache folder.
    static std::optional<Store> open(const Environment& environment);

    [[nodiscard]] std::optional<Fields> get(const Digest& key) const;
    void put(const Digest& key, std::span<const std::string> fields) const;

    [[nodiscard]] Usage usage() const;
    /// Removes the least recently used entries until the rest fit.
    void trim(std::int64_t size) const;

    [[nodiscard]] const fs::path& folder() const { return folder_; }
    [[nodiscard]] std::int64_t size_limit() const { return size_limit_; }

private:
    [[nodiscard]] fs::path path_of(const Digest& key) const;
    void account_for(std::size_t bytes) const;

    fs::path folder_;
    std::int64_t size_limit_;
};

/// An entry's bytes: compressed, with a checksum that ties them to the key.
std::string encode_entry(const Digest& key, std::span<const std::string> fields);
std::optional<Fields> decode_entry(const Digest& key, std::string_view bytes);

/// Reads a size such as `500M` or `5G`.
std::int64_t parse_size(std::string_view text);

}  // namespace cukiln::cache
