#include "toolchain/nvcc.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "toolchain/home.hpp"
#include "toolchain/sdk.hpp"

namespace cukiln::toolchain {
namespace {

bool is_real_nvcc(const std::string& path) {
    if (!search_program(path, {}).found) {
        return false;
    }
    std::error_code ignored;
    const bool is_link = fs::is_symlink(path, ignored);
    return !fs::equivalent(path, own_program_path(), ignored) &&
           !(is_link && fs::canonical(path, ignored).stem().string().starts_with("cukiln"));
}

}  // namespace

std::string find_nvcc(const std::string& named, const Environment& environment) {
    if (fs::path(named).has_parent_path()) {
        if (is_real_nvcc(named)) {
            return named;
        }
        if (!stamp_of(named)) {
            throw Error("there is no compiler at {}. Give the path of your CUDA toolkit's nvcc.", named);
        }
    }
    if (std::string chosen = value_of(environment, "CUKILN_NVCC"); !chosen.empty()) {
        if (!is_real_nvcc(chosen)) {
            throw Error(
                "CUKILN_NVCC is {}, which is not NVIDIA's nvcc. Set it to the path of your CUDA toolkit's nvcc, or "
                "unset it.",
                chosen);
        }
        return chosen;
    }
    const std::string path = value_of(environment, "PATH");
    const std::vector<std::string_view> path_folders = split(path, ":");
    Words folders(path_folders.begin(), path_folders.end());
    for (const std::string& root :
         {value_of(environment, "CUDA_HOME"), value_of(environment, "CUDA_PATH"), std::string("/usr/local/cuda")}) {
        if (!root.empty()) {
            folders.push_back(root + "/bin");
        }
    }
    const std::vector<Sdk> sdks = has_home_folder(environment) ? fetched_sdks(environment) : std::vector<Sdk>{};
    if (const auto newest = std::ranges::find(sdks.rbegin(), sdks.rend(), System::Linux, &Sdk::system);
        newest != sdks.rend()) {
        folders.push_back((sdk_folder(*newest, environment) / "bin").string());
    }
    for (const std::string& folder : folders) {
        if (std::string candidate = fmt::format("{}/{}", folder, fs::path(named).filename().string());
            is_real_nvcc(candidate)) {
            return candidate;
        }
    }
    throw Error(
        "no CUDA toolkit found: {} is not on PATH, nor under CUDA_HOME, CUDA_PATH or /usr/local/cuda. "
        "Run `cukiln sdk fetch`, or set CUKILN_NVCC to a toolkit's nvcc.",
        named);
}

}  // namespace cukiln::toolchain
