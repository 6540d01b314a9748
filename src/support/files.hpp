#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cukiln {

namespace fs = std::filesystem;

/// What the file system says about a file. The change time moves on every write, even one that keeps size and time.
struct Stamp {
    std::int64_t size = 0;
    std::int64_t modified_ns = 0;
    std::int64_t changed_ns = 0;
    std::uint64_t inode = 0;
    bool is_folder = false;

    [[nodiscard]] std::string text() const;
    friend bool operator==(const Stamp&, const Stamp&) = default;
};

/// Follows links. Nothing if there is no such file.
std::optional<Stamp> stamp_of(const std::string& path);

/// The clock that stamps are taken from.
std::int64_t file_clock_ns();

std::optional<std::string> try_read_file(const fs::path& path);
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);

enum class Access : std::uint8_t { Private, Data, Program };

/// Readers see the old file or the whole new one. A device such as /dev/null is written in place.
void replace_file(const fs::path& path, std::string_view bytes, Access access = Access::Data);

/// As `replace_file`, with the contents of `from`. A program stays a program.
void replace_with_copy(const fs::path& path, const fs::path& from);

/// One write, which others that append to the same file do not tear. Returns the file's new size.
std::int64_t append_to_file(const fs::path& path, std::string_view bytes);

/// Creates any missing folders, for this user alone.
void create_private_folders(const fs::path& path);

/// A new private folder that is removed with all its contents.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const fs::path& parent);
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

}  // namespace cukiln
