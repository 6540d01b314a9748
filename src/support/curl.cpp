#include "support/curl.hpp"

#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln {

ProcessResult run_curl(const CurlOptions& options, const fs::path& file, const Environment& environment) {
    if (!search_program("curl", environment).found) {
        throw Error("fetching needs curl, which is not on PATH. {}",
                    os::is_windows ? "Windows 10 and later have it in System32; add that folder to PATH."
                                   : "On Debian or Ubuntu: apt install curl");
    }
    std::string text = "silent\nshow-error\ngloboff\n";
    for (const auto& [name, value] : options) {
        const std::string quoted =
            replace_all(replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
        text += value.empty() ? "" : value == "on" ? formatted("{}\n", name) : formatted("{} = \"{}\"\n", name, quoted);
    }
    write_file(file, text);
    return run_process({"curl", "--disable", "--config", file.string()}, environment);
}

Address::Address(std::string_view url) {
    const std::size_t start = url.contains("://") ? url.find("://") + 3 : 0;
    const std::string_view authority = url.substr(start, url.find('/', start) - start);
    scheme = url.substr(0, start);
    login = authority.substr(0, authority.rfind('@') + 1);
    host = authority.substr(login.size());
    path = url.substr(start + authority.size());
}

}  // namespace cukiln
