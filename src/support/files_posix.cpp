#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <ctime>
#include <random>
#include <system_error>

#include "support/descriptor_posix.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace cukiln {
namespace {

std::int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
    throw Error("cannot write {}: {}", path.string(), std::generic_category().message(code));
}

bool write_all(const Descriptor& file, std::string_view bytes) {
    while (file && !bytes.empty()) {
        const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
    }
    return static_cast<bool>(file);
}

}  // namespace

std::optional<Stamp> stamp_of(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return std::nullopt;
    }
    return Stamp{status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim), status.st_ino,
                 S_ISDIR(status.st_mode)};
}

std::int64_t file_clock_ns() {
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

std::string last_file_error() { return std::generic_category().message(errno); }

std::optional<std::string> try_read_file(const fs::path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) {
        return std::nullopt;
    }
    std::string bytes(static_cast<std::size_t>(status.st_size) + 1, '\0');
    for (std::size_t size = 0;;) {
        bytes.resize(size == bytes.size() ? 2 * size + 4096 : bytes.size());
        const ssize_t count = ::read(file.get(), bytes.data() + size, bytes.size() - size);
        if (count == 0) {
            bytes.resize(size);
            return bytes;
        }
        if (count < 0 && errno != EINTR) {
            return std::nullopt;
        }
        size += count < 0 ? 0 : static_cast<std::size_t>(count);
    }
}

void write_file(const fs::path& path, std::string_view bytes) {
    Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!write_all(file, bytes) || !file.close()) {
        fail_to_write(path, errno);
    }
}

void replace_file(const fs::path& path, std::string_view bytes, Access access) {
    if (struct stat status{}; ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
        write_file(path, bytes);
        return;
    }
    const fs::path temporary =
        path.parent_path() / formatted(".cukiln-{}-{:08x}.tmp", ::getpid(), std::random_device{}());
    const mode_t mode = access == Access::Private ? 0600 : access == Access::Data ? 0666 : 0777;
    Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!write_all(file, bytes) || !file.close() || ::rename(temporary.c_str(), path.c_str()) != 0) {
        const int code = errno;
        ::unlink(temporary.c_str());
        fail_to_write(path, code);
    }
}

std::int64_t append_to_file(const fs::path& path, std::string_view bytes) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!write_all(file, bytes)) {
        fail_to_write(path, errno);
    }
    return ::lseek(file.get(), 0, SEEK_CUR);
}

std::string plain_name(const std::string& path, std::string_view /*unwanted*/) { return path; }

void create_folders(const fs::path& path) {
    if (std::error_code error; !path.empty() && !fs::create_directories(path, error) && error) {
        throw Error("cannot create the folder {}: {}", path.string(), error.message());
    }
}

void create_private_folders(const fs::path& path) {
    if (stamp_of(path)) {
        return;
    }
    fs::path prefix;
    for (const fs::path& part : path) {
        prefix /= part;
        if (!stamp_of(prefix) && ::mkdir(prefix.c_str(), 0700) != 0 && errno != EEXIST) {
            fail_to_write(prefix, errno);
        }
    }
}

void replace_folder(const fs::path& path, const fs::path& from) {
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) != 0) {
        replace_folder_in_steps(path, from);
    }
}

MappedFile::MappedFile(const fs::path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    const Stamp stamp = stamp_of(path).value_or(Stamp{});
    const auto size = static_cast<std::size_t>(stamp.size);
    void* const start = file && size > 0 ? ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0) : nullptr;
    if (!file || start == MAP_FAILED) {
        throw Error("cannot read {}: {}", path.string(), stamp.is_folder ? "it is a folder" : last_file_error());
    }
    bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() { ::munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

void remove_folder(const fs::path& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    std::string name = fs::absolute(parent / "cukiln-XXXXXX").lexically_normal().string();
    if (::mkdtemp(name.data()) == nullptr) {
        throw Error("cannot create a temporary folder in {}: {}. Set TMPDIR to a folder that you can write to.",
                    parent.string(), std::generic_category().message(errno));
    }
    path_ = name;
}

}  // namespace cukiln
