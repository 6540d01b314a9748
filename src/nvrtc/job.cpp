// NVRTC does not say which files it has read. So every #include and __has_include is followed here, whatever conditions
// it is under, in the order of places that NVRTC has: headers in memory, the including file's folder, then -I.

#include "nvrtc/job.hpp"

#include <deque>

#include "slice/scanner.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace cukiln::nvrtc {
namespace {

/// The values of an option in any of its spellings: `-Ia`, `-I=a`, `-I a` and `--include-path=a`.
Words values_of(const Words& options, std::string_view short_name, std::string_view long_name) {
    Words values;
    for (const std::string_view option : options) {
        if (const std::string_view name = option.starts_with(long_name) ? long_name : short_name;
            option.starts_with(name)) {
            values.emplace_back(from(option, option.find_first_not_of("= ", name.size())));
        }
    }
    return values;
}

/// `beside` is empty unless the name is quoted.
std::string path_of(const Job& job, std::string_view name, const std::string& beside) {
    Words folders = beside.empty() ? Words{} : Words{fs::path(beside).parent_path().string()};
    append(folders, fs::path(name).is_absolute() ? Words{""} : values_of(job.options, "-I", "--include-path"));
    for (const fs::path folder : folders) {
        if (const std::optional<Stamp> stamp = stamp_of(folder / name); stamp && !stamp->is_folder) {
            return (folder / name).lexically_normal().string();
        }
    }
    return "";
}

/// What follows each `#include` or `__has_include(`.
std::vector<std::string_view> operands_in(std::string_view text) {
    constexpr std::string_view word = "include";
    std::vector<std::string_view> operands;
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; at += word.size()) {
        const std::string_view before = text.substr(0, at == 0 ? 0 : text.find_last_not_of(" \t", at - 1) + 1);
        if (before.ends_with('#') || before.ends_with("__has_")) {
            operands.push_back(from(text, text.find_first_not_of(" \t(", slice::skip_name(text, at))));
        }
    }
    return operands;
}

void check_size(std::string_view name, std::size_t size) {
    if (size > largest_source) {
        throw Error("{} is too large: a source and its headers may be {} MiB.", name, largest_source >> 20U);
    }
}

}  // namespace

std::string checked_source(std::string_view name, std::string_view text) {
    check_size(name, text.size());
    if (text.find('\0') != std::string::npos) {
        throw Error("{} is not UTF-8 text. Save it as UTF-8.", name);
    }
    return std::string(without_bom(text));
}

std::string read_source(const std::string& path) {
    check_size(path, static_cast<std::size_t>(stamp_of(path).value_or(Stamp{}).size));
    return checked_source(path, read_file(path));
}

void check_define(std::string_view name, std::string_view value) {
    const std::string_view parameters = name.substr(slice::skip_name(name, 0));
    if (parameters.size() == name.size() || is_digit(name[0]) ||
        (!parameters.empty() &&
         (!parameters.starts_with('(') || parameters.find_first_of(")\r\n/") != parameters.size() - 1))) {
        throw Error("'{}' is not a macro's name.", name);
    }
    if (value.find_first_of("\r\n") != std::string_view::npos || trim(value).ends_with('\\') ||
        count_of(value, "/*") > count_of(value, "*/")) {
        throw Error("the value of {} has to be one line, with no open comment.", name);
    }
}

bool is_users_header(const Job& job, std::string_view name, bool is_quoted) {
    return job.headers.contains(name) || !path_of(job, name, is_quoted ? job.name : "").empty();
}

Includes find_includes(const Job& job) {
    Includes found;
    Key key("program");
    key.add("name", fs::path(job.name).filename().string()).add("instance", job.instances);
    bool shows_paths = false;
    std::string given;
    for (const std::string& option : job.options) {
        shows_paths |= one_of(option, {"-G", "--device-debug", "-lineinfo", "--generate-line-info"});
        key.add("option", starts_with_any(option, {"-I", "--include-path"}) ? "a folder" : option);
        given += option + "\n";
    }
    for (const std::string& name : values_of(job.options, "-include", "--pre-include")) {
        given += name.starts_with("-path") ? "" : formatted("#include \"{}\"\n", name);
    }
    for (const auto& [name, value] : job.defines) {
        key.add("define", name).add("value", value);
        given += value + "\n";
    }
    for (const auto& [name, bytes] : job.linked) {
        key.add("linked", digest_of(bytes));
    }
    std::deque<std::pair<std::string, std::string_view>> texts{{job.name, job.text}};
    for (const auto& [name, text] : job.headers) {
        key.add("header", name);
        texts.emplace_back(name, text);
    }
    texts.emplace_back(job.name, given);
    std::size_t size = 0;
    for (std::size_t next = 0; next < texts.size(); ++next) {
        const auto& [file, text] = texts[next];
        check_size(job.name, size += text.size());
        key.add("text", digest_of(text.data() == given.data() ? "" : text));
        shows_paths |= text.contains("__FILE__");
        found.is_repeatable &= !text.contains("__TIME") && !text.contains("__DATE__");
        for (const std::string_view operand : operands_in(text)) {
            const bool is_quoted = operand.starts_with('"');
            found.is_repeatable &= is_quoted || starts_with_any(operand, {"<", ")", "\n", "\r"});
            const std::string_view name = from(operand, 1).substr(0, from(operand, 1).find_first_of("\">\n"));
            const std::string path = job.headers.contains(name) ? "" : path_of(job, name, is_quoted ? file : "");
            const auto [entry, is_new] =
                path.empty() ? std::pair{found.files.end(), false} : found.files.try_emplace(path);
            if (!path.empty()) {
                found.names.emplace(name);
            }
            if (is_new) {
                texts.emplace_back(path, entry->second = read_source(path));
            }
            key.add("include", path.empty() ? Digest{} : digest_of(entry->second));
        }
    }
    for (const auto& [file, text] : texts) {
        key.add("path", !shows_paths ? "" : fs::absolute(file).string());
    }
    found.digest = key.digest();
    return found;
}

}  // namespace cukiln::nvrtc
