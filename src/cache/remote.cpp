// An entry is at ADDRESS/ac/<64 hex digits>, which is where bazel-remote keeps the results of actions. It accepts only
// their protocol buffer there, so the bytes that the local store would write go into that message's field stdout_raw.

#include "cache/remote.hpp"

#include <charconv>
#include <utility>

#include "support/bytes.hpp"
#include "support/error.hpp"

namespace cukiln::cache {
namespace {

constexpr std::int64_t pause_ns = std::int64_t{300} * 1'000'000'000;
constexpr std::uint64_t stdout_raw = 5U << 3U | 2U;

std::string name_of(const Digest& key) { return formatted("ac/{}{}", key.hex(), digest_of(key.hex()).hex()); }

std::string as_message(std::string_view entry) {
    std::string message;
    put_varint(message, stdout_raw);
    put_text(message, entry);
    return message;
}

/// The server may have added fields of its own.
std::string_view entry_in(std::string_view message) {
    while (!message.empty()) {
        const std::uint64_t tag = take_varint(message);
        const std::uint64_t number = take_varint(message);
        if (tag == stdout_raw) {
            return message.substr(0, number);
        }
        message = from(message, tag % 8 == 2 ? number : 0);
    }
    return "";
}

/// An address may spell any byte in hex, as in `%20` for a space.
fs::path folder_at(const Address& address) {
    std::string path = address.path;
    for (std::size_t at = 0; at + 2 < path.size(); ++at) {
        if (std::uint8_t byte = 0;
            path[at] == '%' && std::from_chars(&path[at + 1], &path[at + 3], byte, 16).ptr == &path[at + 3]) {
            path.replace(at, 3, 1, static_cast<char>(byte));
        }
    }
    return path.size() > 2 && path[2] == ':' ? path.substr(1) : path;
}

}  // namespace

bool Faults::is_recent(const Digest& what) const {
    const std::optional<Stamp> mark = stamp_of(mark_of(what));
    return mark && std::abs(file_clock_ns() - mark->modified_ns) < pause_ns;
}

void Faults::report(const Digest& what, const std::string& notice) {
    const std::lock_guard lock(mutex_);
    if (is_recent(what) || interrupted()) {
        return;
    }
    bool is_first = notices_.empty();
    try {
        if (std::error_code ignored; stamp_of(mark_of(what)) && !is_recent(what)) {
            fs::remove(mark_of(what), ignored);
        }
        create_private_folders(mark_of(what).parent_path());
        is_first = append_to_file(mark_of(what), ".") == 1;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): each command then gives its own notice.
    }
    notices_ += is_first ? formatted("cukiln: note: {}\n", notice) : "";
}

std::string Faults::take_notices() {
    const std::lock_guard lock(mutex_);
    return std::exchange(notices_, "");
}

Remote::Remote(Environment environment, fs::path scratch, Faults& faults)
    : environment_(std::move(environment)),
      scratch_(std::move(scratch)),
      faults_(faults),
      address_(trim(value_of(environment_, "CUKILN_REMOTE_CACHE"))),
      token_(trim(value_of(environment_, "CUKILN_REMOTE_CACHE_TOKEN"))),
      is_read_only_(!one_of(lower_case(value_of(environment_, "CUKILN_REMOTE_CACHE_READ_ONLY")),
                            {"", "0", "false", "no", "off"})) {
    address_.scheme = lower_case(address_.scheme);
    address_.path.erase(address_.path.find_last_not_of('/') + 1);
    if (!one_of(address_.scheme, {"http://", "https://", "file://"}) ||
        address_.host.empty() != (address_.scheme == "file://")) {
        throw Error(
            "CUKILN_REMOTE_CACHE has to start with https://, http:// or file:///, as in file:///mnt/team/cache.");
    }
    const std::string_view host =
        std::string_view(address_.host)
            .substr(0, address_.host.ends_with(']') ? std::string::npos : address_.host.rfind(':'));
    if (address_.scheme == "http://" && !token_.empty() && !one_of(host, {"localhost", "127.0.0.1", "[::1]"})) {
        throw Error("CUKILN_REMOTE_CACHE_TOKEN would cross the network unencrypted. Use an https:// address.");
    }
    if (token_.find_first_of("\r\n") != std::string::npos) {
        throw Error("CUKILN_REMOTE_CACHE_TOKEN has to be one line.");
    }
    const Key settings = Key("remote")
                             .add("address", address_.login + address_.without_login())
                             .add("token", token_)
                             .add("authority", value_of(environment_, "CUKILN_REMOTE_CACHE_CA"));
    reading_ = Key(settings).add("to", "read").digest();
    writing_ = Key(settings).add("to", "write").digest();
}

int Remote::request(const Digest& key, const fs::path& file, bool is_put) {
    const ProcessResult result = run_curl(
        {{"url", formatted("{}{}{}{}/{}", address_.scheme, address_.login, address_.host, address_.path, name_of(key))},
         {is_put ? "upload-file" : "output", file.string()},
         {"output", is_put ? file.string() + ".answer" : ""},
         {"header", token_.empty() ? "" : "Authorization: Bearer " + token_},
         {"header", "Expect:"},
         {"cacert", value_of(environment_, "CUKILN_REMOTE_CACHE_CA")},
         {"write-out", "%{http_code}"},
         {"connect-timeout", "0.7"},
         {"speed-limit", "20000"},
         {"speed-time", "2"},
         {"max-filesize", "2G"}},
        file.string() + ".options", environment_);
    if (result.exit_code != 0) {
        const std::string_view message = result.output.err;
        throw Error("{}", trim(from(message.substr(0, message.find('\n')), message.find(") ") + 1)));
    }
    return leading_number(result.output.out);
}

std::optional<Fields> Remote::get(const Digest& key) {
    if (faults_.is_recent(reading_)) {
        return std::nullopt;
    }
    const bool is_folder = address_.scheme == "file://";
    const fs::path file =
        is_folder ? folder_at(address_) / name_of(key) : scratch_ / formatted("remote-{}", ++requests_);
    try {
        const int status = !is_folder ? request(key, file, false) : stamp_of(file) ? 200 : 404;
        if (is_folder && !stamp_of(folder_at(address_))) {
            throw Error("there is no such folder");
        }
        if (status != 200 && status != 404) {
            throw Error("it answers with status {}", status);
        }
        std::optional<Fields> fields = status == 200 ? decode_entry(key, entry_in(read_file(file))) : std::nullopt;
        if (status == 200 && !fields) {
            faults_.report(
                digest_of(reading_.hex()),
                formatted("the shared cache {} has damaged entries, which are built here.", address_.without_login()));
        }
        return fields;
    } catch (const Error& error) {
        faults_.report(reading_, formatted("the shared cache {} is left out for five minutes: {}.",
                                           address_.without_login(), error.what()));
        return std::nullopt;
    }
}

void Remote::put(const Digest& key, std::span<const std::string> fields) {
    if (is_read_only_ || faults_.is_recent(reading_) || faults_.is_recent(writing_)) {
        return;
    }
    try {
        const std::string message = as_message(encode_entry(key, fields));
        if (address_.scheme == "file://") {
            // Whoever may write to the team's folder has to be able to write to this one too.
            const fs::path file = folder_at(address_) / name_of(key);
            if (std::error_code ignored; fs::create_directory(file.parent_path(), ignored)) {
                fs::permissions(file.parent_path(), fs::status(folder_at(address_), ignored).permissions(), ignored);
            }
            replace_file(file, message);
            return;
        }
        const fs::path file = scratch_ / formatted("remote-{}", ++requests_);
        write_file(file, message);
        if (const int status = request(key, file, true); status / 100 != 2) {
            throw Error("it answers with status {}", status);
        }
    } catch (const Error& error) {
        faults_.report(writing_, formatted("nothing is sent to the shared cache {} for five minutes: {}.",
                                           address_.without_login(), error.what()));
    }
}

}  // namespace cukiln::cache
