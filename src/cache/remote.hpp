#pragma once

#include <atomic>
#include <mutex>

#include "cache/store.hpp"
#include "support/curl.hpp"

namespace cukiln::cache {

/// Keeps a fault of something outside this machine to one notice for a whole build, through a mark in the local store.
/// Any thread may use it.
class Faults {
public:
    explicit Faults(Store store) : store_(std::move(store)) {}

    /// Whether `report` was called for this in the last few minutes, by any process.
    [[nodiscard]] bool is_recent(const Digest& what) const;
    void report(const Digest& what, const std::string& notice);
    /// For the user, a line each. Only the process that met a fault first has one.
    std::string take_notices();

private:
    [[nodiscard]] fs::path mark_of(const Digest& what) const { return store_.folder() / "faults" / what.hex(); }

    Store store_;
    std::mutex mutex_;
    std::string notices_;
};

/// A cache that a team shares: a folder, or a server that takes GET and PUT. A fault only makes `get` miss and `put`
/// do nothing. Any thread may use it.
class Remote {
public:
    /// As CUKILN_REMOTE_CACHE and its kin say. `scratch` is a private folder. Settings that make no sense are an error.
    Remote(Environment environment, fs::path scratch, Faults& faults);

    std::optional<Fields> get(const Digest& key);
    void put(const Digest& key, std::span<const std::string> fields);

private:
    /// Returns the status, or throws if there was no answer.
    int request(const Digest& key, const fs::path& file, bool is_put);

    Environment environment_;
    fs::path scratch_;
    Faults& faults_;
    Address address_;
    std::string token_;
    bool is_read_only_;
    Digest reading_, writing_;  ///< For `faults_`.
    std::atomic<int> requests_ = 0;
};

}  // namespace cukiln::cache
