// A toolkit is the folder sdk/<major.minor>-<system> in cukiln's home. It holds NVIDIA's files as an installer would
// lay them out, their licences under licences/, and an empty file under parts/ for each part that is complete.
// NVIDIA's wheel `cuda-toolkit` has no files: its requirements name each part's wheel and version.

#include "toolchain/sdk.hpp"

#include <set>

#include "support/error.hpp"
#include "support/os.hpp"
#include "support/zip.hpp"
#include "toolchain/home.hpp"
#include "toolchain/package_index.hpp"

namespace cukiln::toolchain {
namespace {

constexpr std::string_view list_of_parts = "cuda-toolkit";

struct Requirement {
    std::string project;
    Version version;
};

using Parts = std::map<std::string, std::vector<Requirement>>;

fs::path sdk_root(const Environment& environment) { return home_folder(environment) / "sdk"; }

/// On the toolkits' own file system, so that they can be moved into place. Those that a killed fetch left are removed.
fs::path scratch_root(const Environment& environment) {
    constexpr std::int64_t day_ns = std::int64_t{86'400} * 1'000'000'000;
    fs::path root = sdk_root(environment) / ".unfinished";
    create_private_folders(root);
    for (const std::string& name : names_in(root)) {
        if (stamp_of(root / name).value_or(Stamp{}).modified_ns < file_clock_ns() - day_ns) {
            remove_folder(root / name);
        }
    }
    return root;
}

Version release_of(Version version) {
    version.resize(2);
    return version;
}

std::vector<Version> releases_in(const std::vector<Wheel>& wheels) {
    std::set<Version> releases;
    for (const Wheel& wheel : wheels) {
        if (wheel.version >= Version{12}) {
            releases.insert(release_of(wheel.version));
        }
    }
    return {releases.begin(), releases.end()};
}

/// A line reads `Requires-Dist: nvidia-cublas==13.1.0.3.*; sys_platform == 'linux' and extra == 'cublas'`.
Parts read_parts(std::string_view metadata, System system) {
    constexpr std::string_view field = "Requires-Dist: ";
    Parts parts;
    for (const std::string_view line : split(metadata, "\r\n")) {
        const std::size_t extra = line.find("extra ==");
        const bool is_exact = line.find("==") < line.find(';');
        const std::size_t version = line.find(is_exact ? "==" : ">=");
        const bool is_for_system =
            !line.contains("sys_platform") || line.contains(system == System::Linux ? "linux" : "win32");
        if (line.starts_with(field) && extra != std::string_view::npos && version < line.find(';') && is_for_system) {
            const Version number = parse_version(trim(line.substr(version + 2)));
            parts[std::string(split(line.substr(extra), " ='\"").at(1))].push_back(
                {std::string(split(line.substr(field.size()), " =<>;(").at(0)),
                 is_exact ? number : release_of(number)});
        }
    }
    parts.erase("all");
    return parts;
}

/// Wheels keep their files under nvidia/<name>/.
std::string place_in_toolkit(std::string_view name, const std::string& project) {
    if (const std::size_t slash = name.find('/', name.find('/') + 1); name.starts_with("nvidia/")) {
        return slash == std::string_view::npos || name.ends_with(".py") ? "" : std::string(name.substr(slash + 1));
    }
    return lower_case(name).contains("/license")
               ? formatted("licences/{}/{}", project, fs::path(name).filename().string())
               : "";
}

/// A wheel cannot hold links, and the linkers look for these names.
void add_links(const fs::path& folder) {
    std::error_code ignored;
    for (const std::string& name : names_in(folder / "lib")) {
        if (name.contains(".so.")) {
            fs::create_symlink(name, folder / "lib" / name.substr(0, name.find(".so.") + 3), ignored);
        }
    }
    fs::create_directory_symlink("lib", folder / "lib64", ignored);
    fs::create_directory_symlink("../lib", folder / "nvvm/lib64", ignored);
}

/// Each file arrives whole, and a part's mark after all of them.
void move_into(const fs::path& from, const fs::path& to) {
    std::error_code exists;
    fs::rename(from, to, exists);
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry :
         exists ? fs::recursive_directory_iterator(from) : fs::recursive_directory_iterator()) {
        if (entry.is_symlink() || !entry.is_directory()) {
            files.push_back(entry.path().lexically_relative(from));
        }
    }
    std::ranges::partition(files, [](const fs::path& file) { return *file.begin() != "parts"; });
    for (const fs::path& file : files) {
        fs::create_directories((to / file).parent_path());
        fs::rename(from / file, to / file);
    }
}

class Fetch {
public:
    Fetch(const Sdk& wanted, const Environment& environment)
        : environment_(environment),
          scratch_(scratch_root(environment)),
          index_(environment, scratch_.path()),
          sdk_(wanted) {
        const std::vector<Wheel> lists = index_.wheels_of(list_of_parts);
        const auto list = std::find_if(lists.rbegin(), lists.rend(), [&](const Wheel& wheel) {
            return wheel.version >= Version{12} && starts_with(wheel.version, wanted.version);
        });
        if (list == lists.rend()) {
            Words known;
            std::ranges::transform(releases_in(lists), std::back_inserter(known), text_of);
            throw Error("the index has no CUDA {}. It has: {}.", text_of(wanted.version), join(known, ", "));
        }
        sdk_.version = release_of(list->version);
        if (sdk_.system == System::Linux && sdk_.version < Version{13}) {
            throw Error(
                "NVIDIA's wheels for CUDA {} have no nvcc. Fetch CUDA 13 or later, or install this one by other means "
                "and set CUKILN_NVCC to its nvcc.",
                text_of(sdk_.version));
        }
        unzip(index_.download(*list, progress_), scratch_.path(),
              [](std::string_view name) { return name.ends_with("/METADATA") ? "METADATA" : ""; });
        parts_ = read_parts(read_file(scratch_.path() / "METADATA"), sdk_.system);
    }

    Sdk run(Words wanted, bool with_compiler) {
        wanted.emplace_back("cudart");
        for (const std::string& part : sdk_.system == System::Linux
                                           ? Words{"nvcc", "nvvm", "crt", "cccl", "culibos", "profiler"}
                                       : with_compiler ? Words{"nvcc", "nvvm", "crt", "cccl", "nvrtc", "nvfatbin"}
                                                       : Words{}) {
            if (parts_.contains(part)) {
                wanted.push_back(part);
            }
        }
        for (const std::string& part : wanted) {
            if (!parts_.contains(part)) {
                Words known;
                std::ranges::transform(parts_, std::back_inserter(known), &Parts::value_type::first);
                throw Error("CUDA {} for {} has no part '{}'. It has: {}.", text_of(sdk_.version), name_of(sdk_.system),
                            part, join(known, ", "));
            }
        }
        const fs::path fresh = scratch_.path() / "toolkit";
        fs::create_directories(fresh / "parts");
        const Words present = parts_of(sdk_, environment_);
        std::set<std::string> done;
        for (const std::string& part : wanted) {
            for (const Requirement& requirement :
                 std::ranges::contains(present, part) ? Parts::mapped_type{} : parts_[part]) {
                if (done.insert(requirement.project).second) {
                    unpack(requirement, fresh);
                }
            }
            write_file(fresh / "parts" / part, "");
        }
        if (sdk_.system == System::Linux) {
            add_links(fresh);
        }
        move_into(fresh, sdk_folder(sdk_, environment_));
        return sdk_;
    }

private:
    void unpack(const Requirement& requirement, const fs::path& folder) {
        const std::vector<Wheel> wheels = index_.wheels_of(requirement.project);
        const auto wheel = std::find_if(wheels.rbegin(), wheels.rend(), [&](const Wheel& candidate) {
            const std::string& name = candidate.file_name;
            return starts_with(candidate.version, requirement.version) &&
                   (sdk_.system == System::Windows ? name.ends_with("win_amd64.whl")
                                                   : name.contains("manylinux") && name.ends_with("x86_64.whl"));
        });
        if (wheel == wheels.rend()) {
            throw Error("the index has no {} {} for {}. Set PIP_INDEX_URL to one that mirrors all of NVIDIA's wheels.",
                        requirement.project, text_of(requirement.version), name_of(sdk_.system));
        }
        progress_.say({"", formatted("cukiln: fetching {}\n", wheel->file_name)});
        unzip(index_.download(*wheel, progress_), folder,
              [&](std::string_view name) { return place_in_toolkit(name, requirement.project); });
    }

    const Environment& environment_;
    TemporaryFolder scratch_;
    Progress progress_;
    PackageIndex index_;
    Sdk sdk_;
    Parts parts_;
};

}  // namespace

System own_system() { return os::is_windows ? System::Windows : System::Linux; }

std::string_view name_of(System system) { return system == System::Linux ? "linux" : "windows"; }

fs::path sdk_folder(const Sdk& sdk, const Environment& environment) {
    return sdk_root(environment) / formatted("{}-{}", text_of(sdk.version), name_of(sdk.system));
}

std::vector<Sdk> fetched_sdks(const Environment& environment) {
    std::vector<Sdk> sdks;
    for (const std::string& name : names_in(sdk_root(environment))) {
        const Sdk sdk{parse_version(name), name.ends_with(name_of(System::Linux)) ? System::Linux : System::Windows};
        if (sdk_folder(sdk, environment).filename() == name) {
            sdks.push_back(sdk);
        }
    }
    std::ranges::sort(sdks);
    return sdks;
}

Words parts_of(const Sdk& sdk, const Environment& environment) {
    return names_in(sdk_folder(sdk, environment) / "parts");
}

std::vector<Version> available_versions(const Environment& environment) {
    const TemporaryFolder scratch(scratch_root(environment));
    return releases_in(PackageIndex(environment, scratch.path()).wheels_of(list_of_parts));
}

Sdk fetch_sdk(const Sdk& wanted, const Words& more_parts, const Environment& environment, bool with_compiler) {
    if (os::is_windows && wanted.system == System::Linux) {
        throw Error("a toolkit for Linux is of no use on Windows. Leave out --target.");
    }
    return Fetch(wanted, environment).run(more_parts, with_compiler);
}

void remove_sdk(const Sdk& sdk, const Environment& environment) {
    if (!std::ranges::contains(fetched_sdks(environment), sdk)) {
        throw Error("CUDA {} for {} has not been fetched. `cukiln sdk` lists those that have.", text_of(sdk.version),
                    name_of(sdk.system));
    }
    const TemporaryFolder scratch(scratch_root(environment));
    fs::rename(sdk_folder(sdk, environment), scratch.path() / "toolkit");
}

}  // namespace cukiln::toolchain
