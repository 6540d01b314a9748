#include "bundle/contents.hpp"

#include <deque>

#include "bundle/redistributables.hpp"
#include "inspect/binary.hpp"
#include "inspect/libraries.hpp"
#include "nvrtc/image.hpp"
#include "package/windows_runtime.hpp"
#include "support/error.hpp"
#include "toolchain/home.hpp"
#include "toolchain/sdk.hpp"

namespace cukiln::bundle {
namespace {

using namespace inspect;

bool is_loadable(const fs::path& file) {
    const std::string name = lower_case(file.filename().string());
    return name.ends_with(".dll") || name.ends_with(".exe") || name.ends_with(".so") || name.contains(".so.");
}

bool is_libcukiln(std::string_view name) { return nvrtc::stem_of(name) == "cukiln"; }

class Gatherer {
public:
    Gatherer(const fs::path& application, const package::Toolkit& toolkit, const Environment& environment)
        : application_(application),
          toolkit_(toolkit),
          environment_(environment),
          root_(toolkit.programs.parent_path()) {
        const MappedFile file(application);
        const std::vector<Binary> binaries = read_binaries(application.string(), file.bytes());
        if (binaries.size() != 1 || binaries[0].kind != Binary::Kind::Program || binaries[0].bits != 64) {
            throw Error("{} is not a 64-bit program. Name the application's own file.", application.string());
        }
        contents_.is_for_windows = binaries[0].is_for_windows();
        if (contents_.is_for_windows && !stamp_of(root_ / "bin/nvcc.exe")) {
            root_ = toolchain::sdk_folder({toolkit.version, toolchain::System::Windows}, environment);
            may_fetch_ = true;
        }
        add(application.filename(), application, true);
    }

    void add_extra(const fs::path& path, const fs::path& place) {
        if (!stamp_of(path)) {
            throw Error("there is no file or folder {}.", path.string());
        }
        const bool is_folder = fs::is_directory(path);
        for (const fs::path& file :
             is_folder ? fs::recursive_directory_iterator(path) : fs::recursive_directory_iterator()) {
            if (fs::is_regular_file(file)) {
                add(place / file.lexically_relative(path), file, is_loadable(file));
            }
        }
        if (!is_folder) {
            add(is_loadable(path) ? library_place(place.string()) : place, path, is_loadable(path));
        }
    }

    Contents finish() && {
        if (const fs::path prepared = application_.parent_path() / nvrtc::prepared_folder;
            stamp_of(prepared / "entries")) {
            add_extra(prepared / "entries", fs::path(nvrtc::prepared_folder) / "entries");
        }
        for (; !unread_.empty(); unread_.pop_front()) {
            read(unread_.front());
        }
        if (has_nvidia_files_) {
            add_licences();
        }
        contents_.cuda_major = contents_.cuda_major == 0 || has_nvidia_files_
                                   ? std::max(contents_.cuda_major, toolkit_.version.at(0))
                                   : contents_.cuda_major;
        return std::move(contents_);
    }

private:
    [[nodiscard]] fs::path library_place(const std::string& name) const {
        return contents_.is_for_windows ? fs::path(name) : fs::path("lib") / name;
    }

    void add(const fs::path& place, const fs::path& source, bool is_code) {
        const std::string name = source.filename().string();
        if (is_part_of_driver(name) ||
            one_of(source.stem().string(), {"nvcc", "ptxas", "cicc", "cudafe++", "nvlink", "fatbinary"})) {
            throw Error("{} is part of NVIDIA's driver or build tools, which a bundle may not hold.", source.string());
        }
        const auto [item, is_new] = contents_.files.try_emplace(place, Item{source});
        if (std::error_code ignored; !is_new && !is_code && !fs::equivalent(item->second.source, source, ignored)) {
            throw Error("{} and {} would both become {} in the bundle.", item->second.source.string(), source.string(),
                        place.string());
        }
        if (is_new && is_code) {
            has_nvidia_files_ |= is_redistributable(name);
            unread_.push_back(place);
        }
    }

    void fetch(const Words& parts) const {
        if (may_fetch_) {
            package::fetch_windows_parts(toolkit_.version, parts, environment_);
        }
    }

    /// NVIDIA's DLLs are taken from the toolkit alone, since what is beside a program may stand in for them.
    [[nodiscard]] fs::path find(const std::string& name, const Binary& user, const fs::path& user_file) const {
        std::vector<fs::path> folders;
        if (!contents_.is_for_windows || !is_redistributable(name)) {
            folders = own_search_folders(user_file, user.search_folders, contents_.is_for_windows, environment_);
            folders.insert(folders.end(),
                           {fs::absolute(user_file).parent_path(), fs::absolute(application_).parent_path(),
                            toolchain::libcukiln_folder(contents_.is_for_windows)});
        } else {
            fetch({package::part_with(nvrtc::stem_of(name))});
        }
        folders.append_range(nvrtc::library_folders(root_));
        folders.append_range(contents_.is_for_windows ? mingw_folders(environment_) : system_folders());
        for (const fs::path& folder : folders) {
            if (fs::path file = file_in(folder, name, contents_.is_for_windows); !file.empty()) {
                return file;
            }
        }
        return {};
    }

    void add_dependency(const std::string& name, const Binary& user, const fs::path& user_file) {
        if (is_part_of_driver(name) || contents_.files.contains(library_place(name))) {
            return;
        }
        const bool is_windows_own = contents_.is_for_windows && is_part_of_windows(name);
        const fs::path file = is_windows_own ? fs::path() : find(name, user, user_file);
        const bool is_ours = is_redistributable(name) || is_libcukiln(name);
        if (is_windows_own || (!file.empty() && !is_ours && !contents_.is_for_windows && is_in_system_folder(file))) {
            contents_.system_libraries.insert(name);
        } else if (file.empty() || name.contains("/")) {
            throw Error("{} needs {}, which was not found. {}", user_file.string(), name,
                        is_redistributable(name) ? "Name the toolkit that it was built with, with --toolkit."
                                                 : "Give its file with --with.");
        } else if (!is_ours && starts_with_any(nvrtc::stem_of(name),
                                               {"cudnn", "nccl", "nvfatbin", "nvperf", "cusolverMg", "cutensor"})) {
            throw Error(
                "{} needs {}, which the CUDA licence does not list as redistributable. If its own licence allows, "
                "give its file with --with.",
                user_file.string(), name);
        } else {
            add(library_place(file.filename().string()), file, true);
        }
    }

    void add_nvidia_library(const fs::path& file) { add(library_place(file.filename().string()), file, true); }

    void add_run_time_compiler(bool links) {
        fetch(links ? Words{"nvrtc", "cccl", "crt", "nvjitlink"} : Words{"nvrtc", "cccl", "crt"});
        const std::optional<nvrtc::Installation> found = nvrtc::installation_in(root_, contents_.is_for_windows);
        if (!found || found->include_folders.empty() || (links && found->linker.empty())) {
            throw Error(
                "{} compiles kernels as it runs, and the toolkit in {} lacks NVRTC{}. Run: cukiln sdk fetch {} --with "
                "nvrtc,nvjitlink",
                application_.string(), root_.string(), links ? " or nvJitLink" : "",
                toolchain::text_of(toolkit_.version));
        }
        add_nvidia_library(found->library);
        if (links) {
            add_nvidia_library(found->linker);
        }
        if (!contents_.files.contains(nvrtc::bundle_headers / fs::path("cuda_fp16.h"))) {
            for (const fs::path& header : redistributable_headers(found->include_folders[0])) {
                add(nvrtc::bundle_headers / header, found->include_folders[0] / header, false);
            }
            contents_.notes.emplace_back(
                "NVIDIA's licence does not let cooperative_groups.h, mma.h, math_constants.h or curand_kernel.h ship. "
                "A kernel that includes one runs from this bundle only if `cukiln prepare` has compiled it.");
        }
        contents_.oldest_gpu = std::max(contents_.oldest_gpu, found->version.at(0) >= 13 ? 75 : 50);
    }

    void note_gpu_code(const Binary& binary) {
        int oldest = 0;
        for (const GpuImage& image : binary.gpu_images) {
            const int number = leading_number(image.architecture);
            oldest = oldest == 0 ? number : std::min(oldest, number);
            // PTX 8 came with CUDA 12, and PTX 9 with CUDA 13.
            contents_.cuda_major =
                std::max(contents_.cuda_major, image.kind == GpuImage::Kind::Ptx ? image.version[0] + 4 : 0);
        }
        contents_.oldest_gpu = std::max(contents_.oldest_gpu, oldest);
    }

    void read(const fs::path& place) {
        const fs::path source = contents_.files[place].source;
        const std::string name = place.filename().string();
        const MappedFile file(source);
        const Binary binary = read_binaries(source.string(), file.bytes()).at(0);
        if (binary.is_for_windows() != contents_.is_for_windows || binary.bits != 64) {
            throw Error("{} is not for the same system as {}.", source.string(), application_.string());
        }
        contents_.glibc = std::max(contents_.glibc, binary.glibc);
        note_gpu_code(binary);
        for (const std::string& dependency : binary.dependencies) {
            add_dependency(dependency, binary, source);
        }
        if (is_libcukiln(name)) {
            add_extra(toolchain::own_prefix() / "share/cukiln/licences", "cukiln-data/licences");
            return;
        }
        contents_.files[place].needs_search_path =
            !contents_.is_for_windows && !is_redistributable(name) && !binary.dependencies.empty();
        if (nvrtc::stem_of(name) == "nvrtc") {
            add_nvidia_library(nvrtc::find_library(source.parent_path(), "nvrtc-builtins", contents_.is_for_windows));
        }
        // A library that is loaded while the program runs is named in its text.
        for (const std::string& mentioned : libraries_named_in(file.bytes(), contents_.is_for_windows)) {
            if ((is_redistributable(mentioned) || is_libcukiln(mentioned)) &&
                !find(mentioned, binary, source).empty()) {
                add_dependency(mentioned, binary, source);
            }
        }
        if (file.bytes().contains("cukiln_program_from_")) {
            add_run_time_compiler(file.bytes().contains("cukiln_program_link_") || file.bytes().contains("-dlto"));
        }
    }

    void add_licences() {
        const auto licences = licence_files(root_);
        for (const auto& [name, file] : licences) {
            add(fs::path("cukiln-data/licences") / name, file, false);
        }
        if (licences.empty()) {
            contents_.notes.push_back(
                formatted("the toolkit in {} has no licence file to copy. The bundle's notice links to NVIDIA's.",
                          root_.string()));
        }
    }

    fs::path application_;
    const package::Toolkit& toolkit_;
    const Environment& environment_;
    fs::path root_;  ///< Of the toolkit for the application's system.
    bool may_fetch_ = false;
    bool has_nvidia_files_ = false;
    Contents contents_;
    std::deque<fs::path> unread_;
};

}  // namespace

Contents gather(const fs::path& application, const Words& extras, const package::Toolkit& toolkit,
                const Environment& environment) {
    Gatherer gatherer(application, toolkit, environment);
    for (const std::string& extra : extras) {
        const fs::path path = fs::absolute(extra).lexically_normal();
        gatherer.add_extra(path, (path.has_filename() ? path : path.parent_path()).filename());
    }
    return std::move(gatherer).finish();
}

void check_complete(const fs::path& folder, const Contents& contents) {
    for (const auto& [place, item] : contents.files) {
        if (!is_loadable(place) && !item.needs_search_path) {
            continue;
        }
        const MappedFile file(folder / place);
        const Binary binary = read_binaries(place.string(), file.bytes()).at(0);
        for (const std::string& name : binary.dependencies) {
            const auto finds_it = [&](const std::string& entry) {
                return entry.starts_with("$ORIGIN") &&
                       stamp_of(((folder / place).parent_path() += entry.substr(sizeof "ORIGIN")) / name);
            };
            const bool is_found = contents.is_for_windows ? !file_in(folder, name, true).empty()
                                  : binary.search_folders.empty()
                                      ? !item.needs_search_path && stamp_of(folder / "lib" / name)
                                      : std::ranges::any_of(binary.search_folders, finds_it);
            if (!is_found && !is_part_of_driver(name) && !contents.system_libraries.contains(name)) {
                throw Error("the bundle would be incomplete: {} cannot find {}.", place.string(), name);
            }
        }
    }
}

}  // namespace cukiln::bundle
