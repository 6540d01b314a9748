// An entry is the file entries/<first two hex digits of its key>/<the other thirty>:
//
//   "cukiln entry 1\n"    the format's version
//   32 hex digits         a checksum over the key and the rest of the file
//   a zstd frame          the packed fields
//
// Its modification time is its last use. The size of the file `written` counts, in blocks, what has
// been stored since the last trim.

#include "cache/store.hpp"

#include <zstd.h>

#include <algorithm>
#include <charconv>

#include "support/error.hpp"
#include "support/user_folders.hpp"

namespace cukiln::cache {
namespace {

constexpr std::string_view header = "cukiln entry 1\n";
constexpr std::size_t checksum_size = 32;
constexpr std::int64_t block_size = 4096;
constexpr std::size_t largest_entry = std::size_t{1} << 31U;
constexpr int compression_level = 1;

std::string checksum(const Digest& key, std::string_view frame) {
    return Key("entry").add("key", key).add("frame", digest_of(frame)).digest().hex();
}

std::int64_t blocks(std::int64_t bytes) { return (bytes + block_size - 1) / block_size; }

struct StoredFile {
    fs::path path;
    Stamp stamp;
};

/// Includes what killed writers left behind.
std::vector<StoredFile> stored_files(const fs::path& folder) {
    std::vector<StoredFile> files;
    std::error_code error;
    for (fs::recursive_directory_iterator at(folder / "entries", error), end; !error && at != end;
         at.increment(error)) {
        const std::string name = at->path().filename().string();
        const bool is_ours = name.starts_with(".cukiln-") ||
                             (name.size() == 30 && name.find_first_not_of("0123456789abcdef") == std::string::npos);
        if (const std::optional<Stamp> stamp = stamp_of(at->path().string()); is_ours && stamp && !stamp->is_folder) {
            files.push_back({at->path(), *stamp});
        }
    }
    return files;
}

}  // namespace

std::int64_t parse_size(std::string_view text) {
    double number = -1;
    const char* const unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    const std::string suffix = upper_case({unit, text.data() + text.size()});
    for (const std::string_view prefix : {"", "K", "M", "G", "T"}) {
        if (number >= 0 && number < 1e18 &&
            one_of(trim(suffix), {prefix, formatted("{}B", prefix), formatted("{}IB", prefix)})) {
            return static_cast<std::int64_t>(number);
        }
        number *= 1024;
    }
    throw Error("'{}' is not a cache size. Write a number with K, M, G or T, such as 5G.", text);
}

std::optional<Store> Store::open(const Environment& environment) {
    const std::string size = value_of(environment, "CUKILN_CACHE_SIZE");
    const std::int64_t limit = parse_size(size.empty() ? "5G" : size);
    const fs::path folder = user_folder(UserFolder::Cache, environment);
    return folder.empty() ? std::nullopt : std::optional(Store(folder, limit));
}

fs::path Store::path_of(const Digest& key) const {
    const std::string hex = key.hex();
    return folder_ / "entries" / hex.substr(0, 2) / hex.substr(2);
}

std::string encode_entry(const Digest& key, std::span<const std::string> fields) {
    const std::string packed = pack(fields);
    std::string frame(packed.size() > largest_entry ? 0 : ZSTD_compressBound(packed.size()), '\0');
    const std::size_t size = ZSTD_compress(frame.data(), frame.size(), packed.data(), packed.size(), compression_level);
    if (ZSTD_isError(size) != 0) {
        throw Error("an entry is over 2 GiB");
    }
    frame.resize(size);
    return formatted("{}{}{}", header, checksum(key, frame), frame);
}

std::optional<Fields> decode_entry(const Digest& key, std::string_view bytes) {
    if (!bytes.starts_with(header) || bytes.size() < header.size() + checksum_size) {
        return std::nullopt;
    }
    const std::string_view frame = bytes.substr(header.size() + checksum_size);
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (bytes.substr(header.size(), checksum_size) != checksum(key, frame) || size > largest_entry) {
        return std::nullopt;
    }
    std::string packed(size, '\0');
    return ZSTD_decompress(packed.data(), packed.size(), frame.data(), frame.size()) == size ? unpack(packed)
                                                                                             : std::nullopt;
}

std::optional<Fields> Store::get(const Digest& key) const {
    const fs::path path = path_of(key);
    std::optional<Fields> fields = decode_entry(key, try_read_file(path).value_or(""));
    if (std::error_code ignored; fields) {
        fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    }
    return fields;
}

void Store::put(const Digest& key, std::span<const std::string> fields) const {
    const fs::path path = path_of(key);
    try {
        const std::string bytes = encode_entry(key, fields);
        create_private_folders(path.parent_path());
        replace_file(path, bytes, Access::Private);
        account_for(bytes.size());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a cache that cannot be written costs time only.
    }
}

// Trimming reads every entry's stamp, so it waits until a tenth of the limit has been written, and leaves room for the
// next tenth.
void Store::account_for(std::size_t bytes) const {
    const std::string marks(static_cast<std::size_t>(blocks(static_cast<std::int64_t>(bytes))), '.');
    const std::int64_t slack = size_limit_ / 10;
    if (append_to_file(folder_ / "written", marks) * block_size >= slack) {
        trim(size_limit_ - slack);
    }
}

Usage Store::usage() const {
    Usage usage;
    for (const StoredFile& file : stored_files(folder_)) {
        ++usage.entries;
        usage.bytes += blocks(file.stamp.size) * block_size;
    }
    return usage;
}

void Store::trim(std::int64_t size) const {
    std::error_code ignored;
    fs::remove(folder_ / "written", ignored);
    std::vector<StoredFile> files = stored_files(folder_);
    std::ranges::sort(files, std::greater{}, [](const StoredFile& file) { return file.stamp.modified_ns; });
    for (const StoredFile& file : files) {
        size -= std::max<std::int64_t>(blocks(file.stamp.size), 1) * block_size;
        if (size < 0) {
            fs::remove(file.path, ignored);
        }
    }
}

}  // namespace cukiln::cache
