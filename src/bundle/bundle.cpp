// A bundle's manifest has the line "cukiln bundle 1", and then the path of each other file. It is what tells a bundle
// from a folder of the user's, and a file that was bundled from one that was put there since.

#include "bundle/bundle.hpp"

#include "nvrtc/installation.hpp"
#include "support/error.hpp"
#include "support/zip.hpp"
#include "templates.hpp"

namespace cukiln::bundle {
namespace {

constexpr std::string_view manifest_header = "cukiln bundle 1\n";

void check_replaceable(const fs::path& folder) {
    // A build system may have made the folders that it expects the files in.
    const auto is_folder = [](const fs::directory_entry& entry) { return entry.is_directory() && !entry.is_symlink(); };
    if (!fs::exists(fs::symlink_status(folder)) ||
        (fs::is_directory(folder) && std::ranges::all_of(fs::recursive_directory_iterator(folder), is_folder))) {
        return;
    }
    const std::string manifest = try_read_file(folder / nvrtc::bundle_manifest).value_or("");
    if (!manifest.starts_with(manifest_header)) {
        throw Error("{} is already there, and is not a bundle. Name a new folder.", folder.string());
    }
    const std::vector<std::string_view> lines = split(manifest, "\n");
    const std::set<std::string_view> bundled(lines.begin(), lines.end());
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const std::string name = entry.path().lexically_relative(folder).generic_string();
        if (!is_folder(entry) && name != nvrtc::bundle_manifest && !bundled.contains(name)) {
            throw Error(
                "{} was added to the bundle after it was made, and would be lost. Move it away, or give it with "
                "--with.",
                entry.path().string());
        }
    }
}

/// As an RPATH, it also serves the libraries that this one loads, and comes before LD_LIBRARY_PATH.
void set_search_path(const fs::path& folder, const fs::path& place, const Environment& environment) {
    if (!search_program("patchelf", environment).found) {
        throw Error(
            "a Linux bundle with libraries needs patchelf, which is not on PATH. On Debian or Ubuntu: apt install "
            "patchelf");
    }
    const std::string path = "$ORIGIN/" + (folder / "lib").lexically_relative((folder / place).parent_path()).string();
    const ProcessResult result =
        run_process({"patchelf", "--force-rpath", "--set-rpath", path, (folder / place).string()}, environment);
    if (result.exit_code != 0) {
        throw Error("cannot make {} find the bundle's libraries: {}", place.string(), result.output.err);
    }
}

/// Returns its size.
std::uintmax_t fill_folder(const fs::path& folder, const Contents& contents, const Environment& environment) {
    const bool has_libraries =
        std::ranges::any_of(contents.files, [](const auto& file) { return *file.first.begin() == "lib"; });
    const fs::path notice = "cukiln-data/licences/NOTICE.txt";
    std::string manifest = formatted("{}{}\n", manifest_header, notice.generic_string());
    std::uintmax_t size = 0;
    for (const auto& [place, item] : contents.files) {
        if (interrupted()) {
            throw Error("interrupted");
        }
        fs::create_directories((folder / place).parent_path());
        fs::copy_file(item.source, folder / place);
        fs::permissions(folder / place, fs::perms::owner_write | fs::perms::group_read | fs::perms::others_read,
                        fs::perm_options::add);
        if (item.needs_search_path && has_libraries) {
            set_search_path(folder, place, environment);
        }
        manifest += place.generic_string() + "\n";
        size += fs::file_size(folder / place);
    }
    fs::create_directories(folder / notice.parent_path());
    write_file(folder / notice, templates::bundle_notice);
    write_file(folder / nvrtc::bundle_manifest, manifest);
    return size;
}

std::string summary_of(const Contents& contents) {
    // From the release notes' table of minor version compatibility. Each later major version is taken to follow 13.
    const std::string driver = contents.cuda_major > 13    ? formatted("for CUDA {}", contents.cuda_major)
                               : contents.cuda_major == 13 ? "580"
                               : contents.is_for_windows   ? "528"
                                                           : "525";
    std::string text = formatted("  oldest driver  {}\n", driver);
    text += contents.glibc.empty() ? "" : formatted("  oldest glibc   {}\n", toolchain::text_of(contents.glibc));
    text += contents.oldest_gpu == 0 ? "" : formatted("  oldest GPU     sm_{}\n", contents.oldest_gpu);
    Words unusual;
    std::ranges::copy_if(contents.system_libraries, std::back_inserter(unusual), [&](const std::string& name) {
        return !contents.is_for_windows &&
               !one_of(nvrtc::stem_of(name), {"c", "m", "dl", "rt", "pthread", "gcc_s", "ld-linux-x86-64"});
    });
    text += unusual.empty() ? "" : formatted("  also needs     {}, from the system\n", join(unusual, ", "));
    for (const std::string& note : contents.notes) {
        text += formatted("Note: {}\n", note);
    }
    return text;
}

}  // namespace

std::string write_bundle(const Contents& contents, fs::path output, const Environment& environment) {
    const std::string shown = output.string();
    output = fs::weakly_canonical(fs::absolute(output));
    output = output.has_filename() ? output : output.parent_path();
    const std::string name = output.filename().string();
    const std::string lower = lower_case(name);
    const std::string_view ending = lower.ends_with(".zip") ? ".zip" : lower.ends_with(".tar.gz") ? ".tar.gz" : "";
    if (ending.empty() || fs::is_directory(output)) {
        check_replaceable(output);
    }
    fs::create_directories(output.parent_path());
    const TemporaryFolder scratch(output.parent_path());
    const fs::path folder =
        scratch.path() / (name.size() > ending.size() ? name.substr(0, name.size() - ending.size()) : "bundle");
    const std::uintmax_t size = fill_folder(folder, contents, environment);
    check_complete(folder, contents);
    const fs::path archive = scratch.path() / "archive.new";
    if (ending == ".zip") {
        zip(folder, archive);
    } else if (!ending.empty()) {
        const ProcessResult result = run_process(
            {"tar", "-czf", archive.string(), "-C", scratch.path().string(), "--", folder.filename().string()},
            environment);
        if (result.exit_code != 0) {
            throw Error("cannot write {}: {}", shown, result.output.err);
        }
    }
    if (ending.empty()) {
        replace_folder(output, folder);
    } else {
        fs::rename(archive, output);
    }
    const auto megabytes = [](std::uintmax_t bytes) {
        return formatted("{:.1f} MB", static_cast<double>(bytes) / 1e6);
    };
    return formatted("{} is complete: {} files, {}{}\n{}", shown, contents.files.size() + 2, megabytes(size),
                     ending.empty() ? "" : ", packed into " + megabytes(fs::file_size(output)), summary_of(contents));
}

}  // namespace cukiln::bundle
