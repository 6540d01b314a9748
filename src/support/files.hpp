#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
    /// Whether any change from `start_ns` of the file clock on gives the file another stamp.
    [[nodiscard]] bool is_settled_by(std::int64_t start_ns) const;
    friend bool operator==(const Stamp&, const Stamp&) = default;
};

/// Follows links. Nothing if there is no such file.
std::optional<Stamp> stamp_of(const std::string& path);
std::optional<Stamp> stamp_of(const std::same_as<fs::path> auto& path) { return stamp_of(path.string()); }

/// The clock that stamps are taken from.
std::int64_t file_clock_ns();

/// Why this thread's last call on a file failed.
std::string last_file_error();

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

/// Sorted. None if the folder cannot be read.
std::vector<std::string> names_in(const fs::path& folder);

/// For programs that cannot open every name: on Windows, the path with the short ASCII form of each part that needs and
/// has one. A part with an `unwanted` character needs one too.
std::string plain_name(const std::string& path, std::string_view unwanted = "");

/// Creates any missing folders.
void create_folders(const fs::path& path);
/// The same, for this user alone.
void create_private_folders(const fs::path& path);

/// Puts the folder `from` in the place of `path`, which may exist, and leaves the old one in the folder that `from` was
/// in.
void replace_folder(const fs::path& path, const fs::path& from);
/// The same, for file systems that cannot swap two folders at once.
void replace_folder_in_steps(const fs::path& path, const fs::path& from);

/// A file's bytes, which are read only as they are looked at.
class MappedFile {
public:
    explicit MappedFile(const fs::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    [[nodiscard]] std::string_view bytes() const { return bytes_; }

private:
    std::string_view bytes_;
};

/// With all its contents, as far as they can be removed. Links are not followed.
void remove_folder(const fs::path& path);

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
