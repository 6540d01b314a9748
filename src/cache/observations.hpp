#pragma once

#include <functional>
#include <map>

#include "cache/fields.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace cukiln::cache {

/// What a piece of work saw of the file system: the files that it read, and those that it looked for in vain.
/// While all of that still holds, doing the work again would give the same result.
class Observations {
public:
    /// `start_ns` is the file clock from before the work began. A file that has changed since then spoils the record.
    explicit Observations(std::int64_t start_ns) : start_ns_(start_ns) {}

    /// For the files that were first looked at later.
    void move_start(std::int64_t start_ns) { start_ns_ = start_ns; }

    /// Records a file by content, and returns that.
    std::string read(const std::string& path);
    /// Records a file by its stamp: a program too large to read, or a file whose time matters.
    void use_stamp(const std::string& path);
    /// Records whether there is a file at `path`, and returns that.
    bool probe(const std::string& path);
    void expect_absent(const std::string& path) { records_[path] = "A"; }
    /// For work that went on after its files were recorded: none of them may have changed since.
    void check_again();
    /// The work depends on something that cannot be recorded. An empty reason changes nothing.
    void spoil(std::string reason) { spoiled_ = spoiled_.empty() ? std::move(reason) : spoiled_; }

    /// Empty if the record can be trusted.
    [[nodiscard]] const std::string& spoiled() const { return spoiled_; }
    [[nodiscard]] std::string serialize() const;

    using Rename = std::function<std::string(std::string_view path)>;
    /// Without stamps, which mean nothing there.
    [[nodiscard]] std::string for_other_machines(const Rename& rename) const;
    /// Makes the same observations here. False if any comes out differently.
    bool adopt(std::string_view from_other_machine, const Rename& rename);

private:
    const std::optional<Stamp>& stamp(const std::string& path);
    void require_settled(const std::string& path, const std::optional<Stamp>& stamp);

    std::int64_t start_ns_;
    std::map<std::string, std::optional<Stamp>> stamps_;
    std::map<std::string, std::string> records_;
    std::string spoiled_;
};

struct Change {
    std::string what;  ///< "changed", "appeared" or "disappeared"
    std::string path;
};

/// The first difference between serialised observations and the file system now.
std::optional<Change> first_change(std::string_view serialized);

}  // namespace cukiln::cache
