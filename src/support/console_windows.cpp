// What the running program itself is given, and what it prints.

#include <cstdio>

#include "support/command_line.hpp"
#include "support/process.hpp"
#include "support/win32_windows.hpp"

namespace cukiln {
namespace {

/// A console takes UTF-16, whatever its code page. A file or pipe takes the bytes as they are.
void write_to(DWORD stream, std::string_view text) {
    HANDLE handle = ::GetStdHandle(stream);
    DWORD count = 0;
    if (DWORD mode = 0; ::GetConsoleMode(handle, &mode) != 0) {
        const std::wstring wide = win32::wide(text);
        ::WriteConsoleW(handle, wide.data(), static_cast<DWORD>(wide.size()), &count, nullptr);
    } else if (!text.empty()) {
        ::WriteFile(handle, text.data(), static_cast<DWORD>(text.size()), &count, nullptr);
    }
}

}  // namespace

bool NameOrder::operator()(std::string_view first, std::string_view second) const {
    const auto upper = [](unsigned char c) { return std::toupper(c); };
    return std::ranges::lexicographical_compare(first, second, {}, upper, upper);
}

Environment current_environment() {
    Environment environment;
    const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> block(::GetEnvironmentStringsW(),
                                                                               ::FreeEnvironmentStringsW);
    for (const wchar_t* entry = block.get(); *entry != L'\0'; entry += std::wcslen(entry) + 1) {
        // Each drive's current folder has a name that starts with `=`.
        const std::string text = win32::narrow(entry);
        if (const std::size_t equals = text.find('=', 1); equals != std::string::npos) {
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    return environment;
}

// `argv` is in the system's code page. The program's name follows simpler rules than the words after it.
Words own_arguments(int /*argc*/, char** /*argv*/) {
    const std::string line = win32::narrow(::GetCommandLineW());
    std::size_t at = 0;
    for (bool quoted = false; at < line.size() && (quoted || (line[at] != ' ' && line[at] != '\t')); ++at) {
        quoted ^= line[at] == '"';
    }
    return split_windows_line(std::string_view(line).substr(at));
}

std::string own_program_path() {
    constexpr DWORD longest_path = 32768;
    std::wstring path(longest_path, L'\0');
    path.resize(::GetModuleFileNameW(nullptr, path.data(), longest_path));
    return win32::narrow(path);
}

void print(const Output& output) {
    std::fflush(nullptr);
    write_to(STD_OUTPUT_HANDLE, output.out);
    write_to(STD_ERROR_HANDLE, output.err);
}

// A console that cannot be made to read escape sequences counts as none.
std::size_t terminal_columns() {
    HANDLE console = ::GetStdHandle(STD_ERROR_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    DWORD mode = 0;
    const bool is_terminal = ::GetConsoleMode(console, &mode) != 0 &&
                             ::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0 &&
                             ::GetConsoleScreenBufferInfo(console, &screen) != 0;
    return is_terminal ? static_cast<std::size_t>(screen.dwSize.X) : 0;
}

}  // namespace cukiln
