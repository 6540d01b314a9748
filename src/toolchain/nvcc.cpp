#include "toolchain/nvcc.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "toolchain/home.hpp"
#include "toolchain/sdk.hpp"

namespace cukiln::toolchain {
namespace {

/// The scripts named nvcc that cukiln has started on the way to this process, one on each line.
constexpr const char* scripts_under_way = "CUKILN_SCRIPTS_UNDER_WAY";

/// Empty for a program, such as NVIDIA's.
std::string script_at(const std::string& path) {
    constexpr std::int64_t largest_script = 1 << 16;
    return stamp_of(path).value_or(Stamp{}).size <= largest_script ? try_read_file(path).value_or("") : "";
}

bool runs_cukiln(std::string_view line) {
    const std::string words = join(split(line, " \t\"'=;()`"), " ") + " ";
    return !words.starts_with('#') && (words.contains("cukiln-nvcc ") || words.contains("cukiln nvcc "));
}

bool is_under_way(const std::string& path, const Environment& environment) {
    const std::string scripts = value_of(environment, scripts_under_way);
    return std::ranges::contains(split(scripts, "\n"), path);
}

// Reading the script spares running it a second time, which would also repeat the options that it adds.
bool leads_back_to_cukiln(const std::string& path, const Environment& environment) {
    const std::string script = script_at(path);
    return is_under_way(path, environment) || std::ranges::any_of(split(script, "\r\n"), runs_cukiln);
}

bool is_real_nvcc(const std::string& path, const Environment& environment) {
    if (!search_program(path, {}).found) {
        return false;
    }
    if (os::is_windows) {  // There cukiln takes nvcc's name as a copy, not as a link.
        return stamp_of(fs::path(path).replace_filename("nvcc.profile")).has_value();
    }
    std::error_code ignored;
    const bool is_link = fs::is_symlink(path, ignored);
    return !fs::equivalent(path, own_program_path(), ignored) && !leads_back_to_cukiln(path, environment) &&
           !(is_link && fs::canonical(path, ignored).stem().string().starts_with("cukiln"));
}

Words program_folders(const Environment& environment) {
    const std::string usual_root = os::is_windows ? "" : "/usr/local/cuda";
    Words folders = path_folders(environment);
    for (const std::string& root :
         {value_of(environment, "CUDA_HOME"), value_of(environment, "CUDA_PATH"), usual_root}) {
        if (!root.empty()) {
            folders.push_back(root + "/bin");
        }
    }
    const std::vector<Sdk> sdks = has_home_folder(environment) ? fetched_sdks(environment) : std::vector<Sdk>{};
    for (auto sdk = sdks.rbegin(); sdk != sdks.rend(); ++sdk) {
        if (sdk->system == own_system()) {
            folders.push_back((sdk_folder(*sdk, environment) / "bin").string());
        }
    }
    return folders;
}

}  // namespace

std::vector<fs::path> toolkit_folders(const Environment& environment) {
    Words programs{value_of(environment, "CUKILN_NVCC")};
    for (const std::string& folder : program_folders(environment)) {
        programs.push_back(folder + "/nvcc");
    }
    std::vector<fs::path> folders;
    for (const std::string& nvcc : programs) {
        if (fs::path(nvcc).is_absolute() && is_real_nvcc(nvcc, environment)) {
            folders.push_back(fs::canonical(program_file(nvcc)).parent_path().parent_path());
        }
    }
    return folders;
}

std::string find_nvcc(const std::string& named, const Environment& environment) {
    if (fs::path(named).has_parent_path()) {
        if (is_real_nvcc(named, environment)) {
            return program_file(named);
        }
        if (!stamp_of(program_file(named))) {
            throw Error("there is no compiler at {}. Give the path of your CUDA toolkit's nvcc.", named);
        }
    }
    if (const std::string chosen = value_of(environment, "CUKILN_NVCC");
        !chosen.empty() && !is_under_way(chosen, environment)) {
        if (!is_real_nvcc(chosen, environment)) {
            throw Error(
                "CUKILN_NVCC is {}, which is not NVIDIA's nvcc. Set it to the path of your CUDA toolkit's nvcc, or "
                "unset it.",
                chosen);
        }
        return program_file(chosen);
    }
    for (const std::string& folder : program_folders(environment)) {
        if (std::string candidate = formatted("{}/{}", folder, program_file(fs::path(named).filename().string()));
            is_real_nvcc(candidate, environment)) {
            return candidate;
        }
    }
    throw Error(
        "no CUDA toolkit found: {} is not on PATH, nor under {}. "
        "Run `cukiln sdk fetch`, or set CUKILN_NVCC to a toolkit's nvcc.",
        named, os::is_windows ? "CUDA_HOME or CUDA_PATH" : "CUDA_HOME, CUDA_PATH or /usr/local/cuda");
}

bool is_script(const std::string& nvcc) { return !script_at(nvcc).empty(); }

Environment for_starting(const std::string& nvcc, Environment environment) {
    if (is_script(nvcc)) {
        environment[scripts_under_way] += nvcc + "\n";
    }
    return environment;
}

bool stands_in_for_nvcc(const Environment& environment) { return environment.contains(scripts_under_way); }

}  // namespace cukiln::toolchain
