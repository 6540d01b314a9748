#include "toolchain/home.hpp"

#include <map>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/os.hpp"
#include "support/user_folders.hpp"
#include "templates.hpp"

namespace cukiln::toolchain {
namespace {

/// Code from Windows spells these as Microsoft does. MinGW has them in lower case, which matters on Linux.
constexpr std::string_view mixed_case_headers =
    "Windows.h WinSock2.h Winsock2.h WS2tcpip.h Ws2tcpip.h WinBase.h WinUser.h ShlObj.h Shlobj.h Shlwapi.h ShellAPI.h "
    "Psapi.h DbgHelp.h TlHelp32.h AclAPI.h Aclapi.h VersionHelpers.h D3Dcompiler.h BaseTsd.h";

std::map<std::string, std::string> overlay_files() {
    std::map<std::string, std::string> files(templates::overlay.begin(), templates::overlay.end());
    for (const std::string_view name : split(mixed_case_headers, " ")) {
        files[formatted("clang/after/{}", name)] = formatted("#include <{}>\n", lower_case(name));
    }
    return files;
}

}  // namespace

bool has_home_folder(const Environment& environment) { return !user_folder(UserFolder::Data, environment).empty(); }

fs::path home_folder(const Environment& environment) {
    if (!has_home_folder(environment)) {
        throw Error("cukiln needs a folder for toolkits and headers, and {} is not set. Set CUKILN_HOME to one.",
                    os::home_variable);
    }
    return fs::absolute(user_folder(UserFolder::Data, environment));
}

fs::path own_prefix() { return fs::path(own_program_path()).parent_path().parent_path(); }

fs::path libcukiln_folder(bool for_windows) { return own_prefix() / (for_windows ? "lib/windows" : "lib"); }

fs::path overlay_folder(const Environment& environment) {
    const std::map<std::string, std::string> files = overlay_files();
    Key key("overlay");
    for (const auto& [name, text] : files) {
        key.add(name, text);
    }
    constexpr std::size_t digits = 12;
    fs::path folder = home_folder(environment) / "overlay" / key.digest().hex().substr(0, digits);
    try {
        for (const auto& [name, text] : files) {
            if (try_read_file(folder / name) != text) {
                create_private_folders((folder / name).parent_path());
                replace_file(folder / name, text);
            }
        }
    } catch (const Error& error) {
        throw Error("{}. Set CUKILN_HOME to a folder that you can write to.", error.what());
    }
    return folder;
}

}  // namespace cukiln::toolchain
