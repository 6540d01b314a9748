#include "support/win32_windows.hpp"

#include <array>

#include "support/format.hpp"

namespace cukiln::win32 {

std::wstring wide(std::string_view text) {
    std::wstring result(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    result.resize(static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size)));
    return result;
}

std::string narrow(std::wstring_view text) {
    std::string result(3 * text.size(), '\0');
    const auto size = static_cast<int>(text.size());
    result.resize(static_cast<std::size_t>(
        ::WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), 3 * size, nullptr, nullptr)));
    return result;
}

// Windows takes a path with the \\?\ prefix as it stands, so it is made absolute and normal first.
std::wstring unlimited(const fs::path& path) {
    constexpr std::size_t longest_folder = MAX_PATH - 12;
    std::wstring full(::GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
    full.resize(::GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
    if (full.size() < longest_folder || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) {
        return full;
    }
    return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::optional<std::string> read_rest(HANDLE file) {
    constexpr std::size_t largest_read = std::size_t{1} << 30U;
    LARGE_INTEGER expected{};
    ::GetFileSizeEx(file, &expected);
    std::string bytes(static_cast<std::size_t>(expected.QuadPart) + 1, '\0');
    std::size_t size = 0;
    for (DWORD count = 1; count > 0; size += count) {
        bytes.resize(size == bytes.size() ? 2 * size + 4096 : bytes.size());
        const auto room = static_cast<DWORD>(std::min(bytes.size() - size, largest_read));
        if (::ReadFile(file, &bytes[size], room, &count, nullptr) == 0 && ::GetLastError() != ERROR_HANDLE_EOF) {
            return std::nullopt;
        }
    }
    bytes.resize(size);
    return bytes;
}

std::string reason(DWORD code) {
    std::array<wchar_t, 512> buffer{};
    const DWORD size = ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                                        buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
    const std::string text = narrow({buffer.data(), size});
    return size == 0 ? formatted("Windows error {}", code) : text.substr(0, text.find_last_not_of(". \r\n") + 1);
}

}  // namespace cukiln::win32
