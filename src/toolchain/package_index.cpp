#include "toolchain/package_index.hpp"

#include <array>
#include <fstream>
#include <future>

#include "support/curl.hpp"
#include "support/error.hpp"
#include "support/os.hpp"
#include "support/sha256.hpp"

namespace cukiln::toolchain {
namespace {

using Settings = std::map<std::string, std::string>;

void read_pip_file(const std::string& path, Settings& settings) {
    const std::string text(without_bom(try_read_file(path).value_or("")));
    bool applies = false;
    for (const std::string_view line : split(text, "\r\n")) {
        if (const std::size_t end = line.find_first_of("=:"); line.starts_with('[')) {
            applies = one_of(trim(line), {"[global]", "[download]", "[install]"});
        } else if (applies && end != std::string_view::npos) {
            settings[replace_all(lower_case(trim(line.substr(0, end))), "_", "-")] = trim(line.substr(end + 1));
        }
    }
}

/// Later sources win, in pip's own order.
Settings pip_settings(const Environment& environment) {
    Settings settings{{"index-url", "https://pypi.org/simple"}};
    using Places = std::vector<std::pair<const char*, const char*>>;
    Places places{{"ProgramData", "/pip/pip.ini"},
                  {"USERPROFILE", "/pip/pip.ini"},
                  {"APPDATA", "/pip/pip.ini"},
                  {"VIRTUAL_ENV", "/pip.ini"},
                  {"PIP_CONFIG_FILE", ""}};
    if (!os::is_windows) {
        read_pip_file("/etc/xdg/pip/pip.conf", settings);
        read_pip_file("/etc/pip.conf", settings);
        places = {{"HOME", "/.pip/pip.conf"},
                  {"HOME", "/.config/pip/pip.conf"},
                  {"XDG_CONFIG_HOME", "/pip/pip.conf"},
                  {"VIRTUAL_ENV", "/pip.conf"},
                  {"PIP_CONFIG_FILE", ""}};
    }
    for (const auto& [variable, below] : places) {
        if (const std::string base = value_of(environment, variable); !base.empty()) {
            read_pip_file(base + below, settings);
        }
    }
    for (const auto& [variable, name] : {std::pair{"UV_DEFAULT_INDEX", "index-url"},
                                         {"PIP_INDEX_URL", "index-url"},
                                         {"PIP_CERT", "cert"},
                                         {"PIP_PROXY", "proxy"}}) {
        if (const std::string value = value_of(environment, variable); !value.empty()) {
            settings[name] = value;
        }
    }
    return settings;
}

std::string resolve(std::string_view link, const Address& page) {
    if (link.contains("://")) {
        return std::string(link);
    }
    const std::string folder = link.starts_with('/') ? "" : page.path.substr(0, page.path.rfind('/') + 1);
    return formatted("{}{}{}{}", page.scheme, link.starts_with("//") ? "" : page.host, folder,
                     link.substr(link.starts_with("//") ? 2 : 0));
}

std::string checksum_of(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::array<char, 1U << 16U> block{};
    const Sha256 digest = sha256_of([&] {
        return std::string_view(block.data(), static_cast<std::size_t>(file.read(block.data(), block.size()).gcount()));
    });
    std::string hex;
    for (const std::uint8_t byte : digest) {
        hex += formatted("{:02x}", byte);
    }
    return hex;
}

}  // namespace

PackageIndex::PackageIndex(Environment environment, const fs::path& scratch)
    : environment_(std::move(environment)),
      scratch_(plain_name(scratch.string())),
      settings_(pip_settings(environment_)) {}

// The login goes to the index's own host alone.
std::string PackageIndex::get(const std::string& url, const fs::path& file) {
    const Address index(settings_["index-url"]);
    const Address address(url);
    const bool is_index = address.scheme == index.scheme && address.host == index.host;
    const ProcessResult result =
        run_curl({{"url", address.scheme + (is_index ? index.login : address.login) + address.host + address.path},
                  {"output", file.string()},
                  {"fail", "on"},
                  {"location", "on"},
                  {"netrc-optional", "on"},
                  {"header", "Accept: text/html"},
                  {"write-out", "%{url_effective}"},
                  {"proto", index.scheme == "file://" ? "=file,http,https" : "=http,https"},
                  {"connect-timeout", "15"},
                  {"speed-time", "120"},
                  {"max-filesize", "4G"},
                  {"retry", "2"},
                  {"cacert", settings_["cert"]},
                  {"proxy", settings_["proxy"]}},
                 scratch_ / "curl-options", environment_);
    if (result.exit_code != 0) {
        const std::vector<std::string_view> lines = split(result.output.err, "\n");
        throw Error(
            "cannot fetch {}: {}. Check the network, or set PIP_INDEX_URL to an index that has NVIDIA's wheels.",
            address.without_login(), lines.empty() ? "curl failed" : lines.back());
    }
    return result.output.out;
}

std::vector<Wheel> PackageIndex::wheels_of(std::string_view project) {
    const std::string& base = settings_["index-url"];
    const std::string url = formatted("{}/{}/{}", base.substr(0, base.find_last_not_of('/') + 1), project,
                                      base.starts_with("file:") ? "index.html" : "");
    const Address page(get(url, scratch_ / "page"));
    const std::string html = read_file(scratch_ / "page");
    std::vector<Wheel> wheels;
    for (const std::string_view tag : split(html, "<")) {
        constexpr std::string_view attribute = "href=";
        constexpr std::string_view checksum = "#sha256=";
        const std::size_t quote = tag.find(attribute) + attribute.size();
        if (!tag.contains(attribute) || quote >= tag.size() || tag.contains("data-yanked")) {
            continue;
        }
        const std::string link =
            replace_all(tag.substr(quote + 1, tag.find(tag[quote], quote + 1) - quote - 1), "&amp;", "&");
        const std::string name = fs::path(link.substr(0, link.find_first_of("?#"))).filename().string();
        const std::vector<std::string_view> parts = split(name, "-");
        if (name.ends_with(".whl") && parts.size() > 2 &&
            replace_all(parts[1], ".post", ".").find_first_not_of("0123456789.") == std::string::npos) {
            wheels.push_back(
                {name, resolve(link.substr(0, link.find('#')), page),
                 link.contains(checksum) ? lower_case(link.substr(link.find(checksum) + checksum.size())) : "",
                 parse_version(replace_all(parts[1], ".post", "."))});
        }
    }
    std::ranges::sort(wheels, {}, [](const Wheel& wheel) { return std::tie(wheel.version, wheel.file_name); });
    return wheels;
}

fs::path PackageIndex::download(const Wheel& wheel, Progress& progress) {
    if (wheel.sha256.empty()) {
        throw Error(
            "the index gives no SHA-256 checksum for {}, so it cannot be verified. Set PIP_INDEX_URL to one that does.",
            wheel.file_name);
    }
    fs::path file = scratch_ / "download.whl";
    fs::remove(file);
    std::future<std::string> transfer = std::async(std::launch::async, [&] { return get(wheel.url, file); });
    while (transfer.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
        const auto bytes = static_cast<double>(stamp_of(file.string()).value_or(Stamp{}).size);
        progress.show(formatted("{:6.1f} MB of {}", bytes / 1e6, wheel.file_name));
    }
    transfer.get();
    if (const std::string found = checksum_of(file); found != wheel.sha256) {
        throw Error(
            "{} is damaged: its SHA-256 checksum is {}, and the index says {}. Try again, or use another index.",
            wheel.file_name, found, wheel.sha256);
    }
    return file;
}

}  // namespace cukiln::toolchain
