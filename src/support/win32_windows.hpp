#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

#include "support/files.hpp"

/// What the files that call Windows share. Outside them, every string is UTF-8.
namespace cukiln::win32 {

struct Closer {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Closer>;

/// Null for either of Windows' two invalid values.
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

/// The path in a form that is not limited to 260 characters, whatever the system's settings.
std::wstring unlimited(const fs::path& path);

/// From the file's position to its end.
std::optional<std::string> read_rest(HANDLE file);

/// Windows' own words for an error, with no full stop.
std::string reason(DWORD code = ::GetLastError());

}  // namespace cukiln::win32
