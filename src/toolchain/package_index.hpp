#pragma once

#include "support/files.hpp"
#include "support/progress.hpp"
#include "toolchain/version.hpp"

namespace cukiln::toolchain {

struct Wheel {
    std::string file_name;
    std::string url;
    std::string sha256;
    Version version;
};

/// The Python package index that pip would use on this machine. curl does the talking.
class PackageIndex {
public:
    /// Downloads go to `scratch`, which only this user can read.
    PackageIndex(Environment environment, const fs::path& scratch);

    /// A project's releases, oldest first, less those that are withdrawn or early.
    std::vector<Wheel> wheels_of(std::string_view project);
    /// Returns the file, once its checksum has proved right.
    fs::path download(const Wheel& wheel, Progress& progress);

private:
    /// Returns the address that answered, after any redirection.
    std::string get(const std::string& url, const fs::path& file);

    Environment environment_;
    fs::path scratch_;
    std::map<std::string, std::string> settings_;
};

}  // namespace cukiln::toolchain
