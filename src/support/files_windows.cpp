#include <random>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/win32_windows.hpp"

namespace cukiln {
namespace {

using win32::Handle;
using win32::unlimited;

/// Windows counts tenths of microseconds from 1601.
std::int64_t nanoseconds(std::int64_t ticks) {
    constexpr std::int64_t ticks_until_1970 = 116'444'736'000'000'000;
    constexpr std::int64_t most_ticks = INT64_MAX / 100;
    return std::clamp<std::int64_t>(ticks - ticks_until_1970, 0, most_ticks) * 100;
}

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32U | low; }

[[noreturn]] void fail_to_write(const fs::path& path, DWORD code = ::GetLastError()) {
    throw Error("cannot write {}: {}", path.string(), win32::reason(code));
}

/// Others may still read, write, replace or delete the file.
Handle open_file(const fs::path& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
    return win32::own(::CreateFileW(unlimited(path).c_str(), access,
                                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition, flags,
                                    nullptr));
}

bool write_all(const Handle& file, std::string_view bytes) {
    constexpr std::size_t largest_write = std::size_t{1} << 30U;
    for (DWORD count = 0; file && !bytes.empty(); bytes.remove_prefix(count)) {
        const auto size = static_cast<DWORD>(std::min(bytes.size(), largest_write));
        if (::WriteFile(file.get(), bytes.data(), size, &count, nullptr) == 0) {
            return false;
        }
    }
    return file != nullptr;
}

/// A virus scanner or another reader may hold either file for a moment.
bool move_over(const fs::path& from, const fs::path& to) {
    constexpr DWORD longest_wait_ms = 512;
    for (DWORD wait_ms = 1;; wait_ms *= 2) {
        if (::MoveFileExW(unlimited(from).c_str(), unlimited(to).c_str(), MOVEFILE_REPLACE_EXISTING) != 0) {
            return true;
        }
        if (const DWORD code = ::GetLastError();
            wait_ms > longest_wait_ms || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION)) {
            return false;
        }
        ::Sleep(wait_ms);
    }
}

std::string unique_name() { return formatted("cukiln-{:x}-{:08x}", ::GetCurrentProcessId(), std::random_device{}()); }

}  // namespace

std::optional<Stamp> stamp_of(const std::string& path) {
    const Handle file = open_file(win32::wide(path), FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file) {
        return std::nullopt;
    }
    BY_HANDLE_FILE_INFORMATION about{};
    FILE_BASIC_INFO times{};
    ::GetFileInformationByHandle(file.get(), &about);
    ::GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times);
    const std::int64_t modified = nanoseconds(times.LastWriteTime.QuadPart);
    // FAT keeps no change time.
    return Stamp{static_cast<std::int64_t>(joined(about.nFileSizeHigh, about.nFileSizeLow)), modified,
                 times.ChangeTime.QuadPart == 0 ? modified : nanoseconds(times.ChangeTime.QuadPart),
                 joined(about.nFileIndexHigh, about.nFileIndexLow),
                 (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0};
}

std::int64_t file_clock_ns() {
    FILETIME now{};
    ::GetSystemTimeAsFileTime(&now);
    return nanoseconds(static_cast<std::int64_t>(joined(now.dwHighDateTime, now.dwLowDateTime)));
}

std::string last_file_error() { return win32::reason(); }

std::optional<std::string> try_read_file(const fs::path& path) {
    const Handle file = open_file(path, GENERIC_READ, OPEN_EXISTING);
    return file ? win32::read_rest(file.get()) : std::nullopt;
}

void write_file(const fs::path& path, std::string_view bytes) {
    if (!write_all(open_file(path, GENERIC_WRITE, CREATE_ALWAYS), bytes)) {
        fail_to_write(path);
    }
}

// A file takes its permissions from its folder, and its name alone makes it a program.
void replace_file(const fs::path& path, std::string_view bytes, Access /*access*/) {
    if (unlimited(path).starts_with(LR"(\\.\)")) {
        write_file(path, bytes);
        return;
    }
    const fs::path temporary = path.parent_path() / formatted(".{}.tmp", unique_name());
    const bool is_written = write_all(open_file(temporary, GENERIC_WRITE, CREATE_NEW), bytes);
    if (!is_written || !move_over(temporary, path)) {
        const DWORD code = ::GetLastError();
        ::DeleteFileW(unlimited(temporary).c_str());
        fail_to_write(path, code);
    }
}

std::int64_t append_to_file(const fs::path& path, std::string_view bytes) {
    const Handle file = open_file(path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS);
    LARGE_INTEGER size{};
    if (!write_all(file, bytes) || ::GetFileSizeEx(file.get(), &size) == 0) {
        fail_to_write(path);
    }
    return size.QuadPart;
}

// GetShortPathName would shorten every part. That makes messages hard to read, and Wine's short names are hashes that
// two folders can share.
std::string plain_name(const std::string& path, std::string_view unwanted) {
    // NVIDIA's tools also split paths at `,`, `=` and `;`, and LLVM's take `%` for a random digit.
    const auto is_plain = [&](const std::string& text) {
        return std::ranges::all_of(text, [&](char c) { return is_ascii(c) && !unwanted.contains(c); }) &&
               text.find_first_of(",=;%") == std::string::npos;
    };
    if (is_plain(path)) {
        return path;
    }
    fs::path plain;
    for (const fs::path& part : fs::absolute(path)) {
        plain /= part;
        WIN32_FIND_DATAW entry{};
        if (!is_plain(part.string())) {
            ::FindClose(::FindFirstFileW(unlimited(plain).c_str(), &entry));
        }
        if (entry.cAlternateFileName[0] != L'\0') {
            plain.replace_filename(entry.cAlternateFileName);
        }
    }
    return plain.make_preferred().string();
}

void create_folders(const fs::path& path) {
    if (!path.has_relative_path() || stamp_of(path).value_or(Stamp{}).is_folder) {
        return;
    }
    // The first parts of a network path are no folders, so a failure counts only at the end.
    fs::path prefix;
    DWORD code = 0;
    for (const fs::path& part : path) {
        prefix /= part;
        code = part.empty() || ::CreateDirectoryW(unlimited(prefix).c_str(), nullptr) != 0 ? code : ::GetLastError();
    }
    if (!stamp_of(path).value_or(Stamp{}).is_folder) {
        throw Error("cannot create the folder {}: {}", path.string(), win32::reason(code));
    }
}

// Those in the user's profile are private already.
void create_private_folders(const fs::path& path) { create_folders(path); }

// libstdc++ stops at a long path, and does not know Windows' links.
void remove_folder(const fs::path& path) {  // NOLINT(misc-no-recursion)
    const std::wstring name = unlimited(path);
    const DWORD attributes = ::GetFileAttributesW(name.c_str());
    if ((attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
        ::DeleteFileW(name.c_str());
        return;
    }
    WIN32_FIND_DATAW entry{};
    HANDLE search = (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0
                        ? INVALID_HANDLE_VALUE
                        : ::FindFirstFileW((name + L"\\*").c_str(), &entry);
    for (bool has_entry = search != INVALID_HANDLE_VALUE; has_entry; has_entry = ::FindNextFileW(search, &entry) != 0) {
        if (const std::wstring_view child = entry.cFileName; child != L"." && child != L"..") {
            remove_folder(path / child);
        }
    }
    ::FindClose(search);
    ::RemoveDirectoryW(name.c_str());
}

void replace_folder(const fs::path& path, const fs::path& from) { replace_folder_in_steps(path, from); }

MappedFile::MappedFile(const fs::path& path) {
    const win32::Handle file =
        win32::own(::CreateFileW(win32::unlimited(path).c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                 nullptr, OPEN_EXISTING, 0, nullptr));
    LARGE_INTEGER size{};
    if (file && ::GetFileSizeEx(file.get(), &size) != 0 && size.QuadPart == 0) {
        return;
    }
    const win32::Handle mapping =
        win32::own(file ? ::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr) : nullptr);
    const void* const start = mapping ? ::MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
    if (start == nullptr) {
        throw Error("cannot read {}: {}", path.string(), last_file_error());
    }
    bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(size.QuadPart)};
}

MappedFile::~MappedFile() { ::UnmapViewOfFile(bytes_.data()); }

// With forward slashes, the path can stand in a C string.
TemporaryFolder::TemporaryFolder(const fs::path& parent)
    : path_(fs::absolute(parent / unique_name()).lexically_normal().generic_wstring()) {
    if (::CreateDirectoryW(unlimited(path_).c_str(), nullptr) == 0) {
        const std::string reason = win32::reason();
        throw Error("cannot create a temporary folder in {}: {}. Set TEMP to a folder that you can write to.",
                    parent.string(), reason);
    }
}

}  // namespace cukiln
