#include "nvrtc/installation.hpp"

#include <fstream>

namespace cukiln::nvrtc {

std::vector<fs::path> library_folders(const fs::path& root) {
    return {root,
            root / "lib64",
            root / "lib",
            root / "targets/x86_64-linux/lib",
            root / "lib/x86_64-linux-gnu",
            root / "bin",
            root / "bin/x86_64",
            root / "bin/x64"};
}

std::string stem_of(std::string_view library) {
    if (library.contains(".so")) {
        const std::size_t start = library.starts_with("lib") ? 3 : 0;
        return std::string(library.substr(start, library.find(".so") - start));
    }
    const std::string_view name = library.substr(0, library.rfind('.'));
    return std::string(name.contains(".") ? name : name.substr(0, std::min(name.find("64_"), name.find('_'))));
}

fs::path find_library(const fs::path& root, std::string_view stem, bool is_windows) {
    for (const fs::path& folder : library_folders(root)) {
        std::error_code ignored;
        std::vector<fs::path> found;
        for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
            const std::string name = file.filename().string();
            if ((is_windows ? name.ends_with(".dll") : name.contains(".so.")) && stem_of(name) == stem) {
                found.push_back(file);
            }
        }
        // The shortest name with a version is the one that programs ask for.
        if (!found.empty()) {
            return *std::ranges::min_element(found);
        }
    }
    return {};
}

std::optional<Installation> installation_in(const fs::path& root, bool is_windows) {
    Installation found{find_library(root, "nvrtc", is_windows)};
    if (found.library.empty()) {
        return std::nullopt;
    }
    found.builtins = find_library(found.library.parent_path(), "nvrtc-builtins", is_windows);
    found.linker = find_library(root, "nvJitLink", is_windows);
    found.packer = find_library(root, "nvfatbin", is_windows);
    // libnvrtc-builtins.so.13.0, or nvrtc-builtins64_130.dll
    const std::string name = found.builtins.filename().string();
    const int joined = leading_number(name.substr(name.find('_') + 1));
    found.version = is_windows ? toolchain::Version{joined / 10, joined % 10}
                               : toolchain::parse_version(name.substr(std::min(name.find(".so.") + 4, name.size())));
    for (const std::string_view folder : {bundle_headers, {"targets/x86_64-linux/include"}, {"include"}}) {
        if (stamp_of(root / folder / "cuda_fp16.h") && found.include_folders.empty()) {
            found.include_folders = {(root / folder).string(), (root / folder / "cccl").string()};
        }
    }
    return found.builtins.empty() ? std::nullopt : std::optional(std::move(found));
}

// A library's first page holds its build id or link time.
Digest identity_of(const Installation& installation) {
    Key key("NVRTC");
    std::vector<fs::path> files{installation.library, installation.builtins};
    for (const fs::path folder : installation.include_folders) {
        files.insert(files.end(), {folder / "cuda_fp16.hpp", folder / "cuda/std/__cccl/version.h"});
    }
    for (const fs::path& file : files) {
        std::string start(4096, '\0');
        std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
        key.add("start", start).add("size", std::to_string(stamp_of(file).value_or(Stamp{}).size));
    }
    return key.digest();
}

}  // namespace cukiln::nvrtc
