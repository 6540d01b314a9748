#include "inspect/libraries.hpp"

#include <set>

#include "slice/scanner.hpp"
#include "support/bytes.hpp"

namespace cukiln::inspect {
namespace {

constexpr std::string_view windows_dlls =
    "advapi32 avrt bcrypt bcryptprimitives cfgmgr32 combase comctl32 comdlg32 crypt32 d2d1 d3d9 d3d10 d3d11 d3d12 "
    "d3dcompiler_47 dbghelp dinput8 dnsapi dsound dwmapi dwrite dxgi gdi32 gdiplus glu32 hid imm32 iphlpapi kernel32 "
    "kernelbase mf mfplat mfreadwrite mpr msimg32 msvcrt mswsock ncrypt netapi32 normaliz ntdll ole32 oleaut32 "
    "opengl32 powrprof propsys psapi rpcrt4 sechost secur32 setupapi shcore shell32 shlwapi ucrtbase user32 userenv "
    "usp10 uxtheme version vulkan-1 winhttp wininet winmm winspool wintrust wldap32 ws2_32 wsock32 wtsapi32 xinput1_4";

}  // namespace

bool is_part_of_driver(std::string_view library) {
    return starts_with_any(lower_case(library), {"libcuda.so", "libnvidia-", "libnvcuvid", "libnvoptix", "nvcuda",
                                                 "nvml", "nvapi", "nvcuvid", "nvencodeapi", "nvoptix"});
}

bool is_part_of_windows(std::string_view dll) {
    const std::string name = lower_case(dll.substr(0, dll.rfind('.')));
    return starts_with_any(name, {"api-ms-win-", "ext-ms-"}) || std::ranges::contains(split(windows_dlls, " "), name);
}

std::vector<fs::path> system_folders() {
    return {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

bool is_in_system_folder(const fs::path& library) {
    return std::ranges::any_of(system_folders(), [&](const fs::path& folder) {
        std::error_code missing;
        return fs::equivalent(folder, library.parent_path(), missing);
    });
}

std::vector<fs::path> own_search_folders(const fs::path& file, const Words& rpath, bool is_for_windows,
                                         const Environment& environment) {
    const std::string origin = fs::weakly_canonical(fs::absolute(file)).parent_path().string();
    if (is_for_windows) {
        return {origin};
    }
    std::vector<fs::path> folders;
    for (const std::string& folder : rpath) {
        folders.emplace_back(replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin));
    }
    const std::string given = value_of(environment, "LD_LIBRARY_PATH");
    folders.append_range(split(given, ":"));
    return folders;
}

std::vector<fs::path> mingw_folders(const Environment& environment) {
    std::vector<fs::path> folders;
    for (const char* const compiler : {"x86_64-w64-mingw32-g++-posix", "x86_64-w64-mingw32-g++"}) {
        const ProgramSearch search = search_program(compiler, environment);
        for (const std::string& dll : search.found ? Words{"libstdc++-6.dll", "libwinpthread-1.dll"} : Words{}) {
            const fs::path file = trim(run_process({search.path(), "-print-file-name=" + dll}, environment).output.out);
            folders.push_back((file.is_absolute() ? file : fs::path(search.path())).parent_path());
        }
    }
    return folders;
}

fs::path file_in(const fs::path& folder, const std::string& name, bool is_for_windows) {
    std::error_code missing;
    for (const fs::path& file : is_for_windows ? fs::directory_iterator(folder, missing) : fs::directory_iterator()) {
        if (lower_case(file.filename().string()) == lower_case(name)) {
            return file;
        }
    }
    return stamp_of(folder / name) ? folder / name : fs::path();
}

Words libraries_named_in(std::string_view bytes, bool is_for_windows) {
    constexpr std::size_t longest_name = 64;
    const std::string_view mark = is_for_windows ? ".dll" : ".so.";
    std::set<std::string> names;
    for (std::size_t at = 0; (at = bytes.find(mark, at)) != std::string_view::npos; ++at) {
        std::size_t start = at;
        while (start > 0 && at - start < longest_name &&
               (slice::in_name(bytes[start - 1]) || bytes[start - 1] == '-')) {
            --start;
        }
        names.emplace(up_to_zero(bytes.substr(start, 2 * longest_name)));
    }
    return {names.begin(), names.end()};
}

}  // namespace cukiln::inspect
