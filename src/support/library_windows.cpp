#include "support/library.hpp"
#include "support/win32_windows.hpp"

namespace cukiln {

Library::Library(const fs::path& path)
    : path_(path),
      handle_(::LoadLibraryExW(fs::absolute(path).make_preferred().c_str(), nullptr,
                               LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32)) {
    if (handle_ == nullptr) {
        throw Error("cannot load {}: {}", path.string(), win32::reason());
    }
}

Library::Function Library::find(const std::string& name) const {
    return reinterpret_cast<Function>(::GetProcAddress(static_cast<HMODULE>(handle_), name.c_str()));
}

fs::path Library::own_path() {
    constexpr DWORD longest_path = 32768;
    HMODULE module = nullptr;
    ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                         reinterpret_cast<const wchar_t*>(&own_path), &module);
    std::wstring name(longest_path, L'\0');
    name.resize(::GetModuleFileNameW(module, name.data(), longest_path));
    return name;
}

std::string name_after_removal(const fs::path& file) { return file.string(); }

}  // namespace cukiln
