#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

namespace cukiln {

/// Long names of curl's options, each with its value. One whose value is empty is left out, and `on` is a switch.
using CurlOptions = std::vector<std::pair<const char*, std::string>>;

/// The options go into `file`, which has to be in a private folder, since other users can see a command line.
ProcessResult run_curl(const CurlOptions& options, const fs::path& file, const Environment& environment);

/// An address as `scheme://`, `user:password@`, `host` and `/path`.
struct Address {
    std::string scheme, login, host, path;

    explicit Address(std::string_view url);
    [[nodiscard]] std::string without_login() const { return scheme + host + path; }
};

}  // namespace cukiln
