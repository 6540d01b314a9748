#include "toolchain/package_index.hpp"

#include <nettle/sha2.h>

#include <array>
#include <fstream>
#include <future>

#include "support/error.hpp"

namespace cukiln::toolchain {
namespace {

using Settings = std::map<std::string, std::string>;

void read_pip_file(const std::string& path, Settings& settings) {
    const std::string text = replace_all(try_read_file(path).value_or(""), "\xEF\xBB\xBF", "");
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
    read_pip_file("/etc/xdg/pip/pip.conf", settings);
    read_pip_file("/etc/pip.conf", settings);
    for (const auto& [variable, below] : {std::pair{"HOME", "/.pip/pip.conf"},
                                          {"HOME", "/.config/pip/pip.conf"},
                                          {"XDG_CONFIG_HOME", "/pip/pip.conf"},
                                          {"VIRTUAL_ENV", "/pip.conf"},
                                          {"PIP_CONFIG_FILE", ""}}) {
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

/// An address as `scheme://`, `user:password@`, `host` and `/path`.
struct Address {
    std::string scheme, login, host, path;

    explicit Address(std::string_view url) {
        const std::size_t start = contains(url, "://") ? url.find("://") + 3 : 0;
        const std::string_view authority = url.substr(start, url.find('/', start) - start);
        scheme = url.substr(0, start);
        login = authority.substr(0, authority.rfind('@') + 1);
        host = authority.substr(login.size());
        path = url.substr(start + authority.size());
    }
    [[nodiscard]] std::string without_login() const { return scheme + host + path; }
};

std::string resolve(std::string_view link, const Address& page) {
    if (contains(link, "://")) {
        return std::string(link);
    }
    const std::string folder = link.starts_with('/') ? "" : page.path.substr(0, page.path.rfind('/') + 1);
    return fmt::format("{}{}{}{}", page.scheme, link.starts_with("//") ? "" : page.host, folder,
                       link.substr(link.starts_with("//") ? 2 : 0));
}

std::string sha256_of(const fs::path& path) {
    sha256_ctx state{};
    sha256_init(&state);
    std::ifstream file(path, std::ios::binary);
    for (std::array<char, 1U << 16U> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
        sha256_update(&state, static_cast<std::size_t>(file.gcount()),
                      reinterpret_cast<const std::uint8_t*>(block.data()));
    }
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
    sha256_digest(&state, digest.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace

PackageIndex::PackageIndex(Environment environment, fs::path scratch)
    : environment_(std::move(environment)), scratch_(std::move(scratch)), settings_(pip_settings(environment_)) {}

// The options go in a file, since other users can see a command line. The login goes to the index's own host alone.
std::string PackageIndex::get(const std::string& url, const fs::path& file) {
    if (!search_program("curl", environment_).found) {
        throw Error("fetching needs curl, which is not on PATH. On Debian or Ubuntu: apt install curl");
    }
    const Address index(settings_["index-url"]);
    const Address address(url);
    const bool is_index = address.scheme == index.scheme && address.host == index.host;
    std::string options = "silent\nshow-error\nfail\nlocation\ngloboff\nnetrc-optional\n";
    for (const auto& [name, value] :
         {std::pair<const char*, std::string>{
              "url", address.scheme + (is_index ? index.login : address.login) + address.host + address.path},
          {"output", file.string()},
          {"header", "Accept: text/html"},
          {"write-out", "%{url_effective}"},
          {"proto", index.scheme == "file://" ? "=file,http,https" : "=http,https"},
          {"connect-timeout", "15"},
          {"speed-time", "120"},
          {"max-filesize", "4G"},
          {"retry", "2"},
          {"cacert", settings_["cert"]},
          {"proxy", settings_["proxy"]}}) {
        if (!value.empty()) {
            options +=
                fmt::format("{} = \"{}\"\n", name,
                            replace_all(replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"));
        }
    }
    write_file(scratch_ / "curl-options", options);
    const ProcessResult result = run_process({"curl", "--config", (scratch_ / "curl-options").string()}, environment_);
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
    const std::string url = fmt::format("{}/{}/{}", base.substr(0, base.find_last_not_of('/') + 1), project,
                                        base.starts_with("file:") ? "index.html" : "");
    const Address page(get(url, scratch_ / "page"));
    const std::string html = read_file(scratch_ / "page");
    std::vector<Wheel> wheels;
    for (const std::string_view tag : split(html, "<")) {
        constexpr std::string_view attribute = "href=";
        constexpr std::string_view checksum = "#sha256=";
        const std::size_t quote = tag.find(attribute) + attribute.size();
        if (!contains(tag, attribute) || quote >= tag.size() || contains(tag, "data-yanked")) {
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
                 contains(link, checksum) ? lower_case(link.substr(link.find(checksum) + checksum.size())) : "",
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
        progress.show(fmt::format("{:6.1f} MB of {}", bytes / 1e6, wheel.file_name));
    }
    transfer.get();
    if (const std::string found = sha256_of(file); found != wheel.sha256) {
        throw Error(
            "{} is damaged: its SHA-256 checksum is {}, and the index says {}. Try again, or use another index.",
            wheel.file_name, found, wheel.sha256);
    }
    return file;
}

}  // namespace cukiln::toolchain
