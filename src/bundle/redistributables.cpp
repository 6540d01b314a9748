#include "bundle/redistributables.hpp"

#include <set>

#include "nvrtc/installation.hpp"
#include "support/format.hpp"

namespace cukiln::bundle {
namespace {

constexpr std::string_view libraries =
    "cudart cufft cufftw cublas cublasLt nvblas cusparse cusolver curand nvjpeg nvrtc nvrtc-builtins nvvm nvJitLink "
    "cupti nvToolsExt nvtx3interop cufile cufile_rdma nppc nppial nppicc nppicom nppidei nppif nppig nppim nppist "
    "nppisu nppitc npps";

constexpr std::string_view headers =
    "cuda_fp16.h cuda_fp16.hpp cuda_bf16.h cuda_bf16.hpp cuda_fp8.h cuda_fp8.hpp cuda_fp6.h cuda_fp6.hpp cuda_fp4.h "
    "cuda_fp4.hpp crt/host_defines.h cuComplex.h cuda_awbarrier_helpers.h cuda_awbarrier_primitives.h cuda_awbarrier.h "
    "cuda_pipeline_helpers.h cuda_pipeline_primitives.h cuda_pipeline.h cuda_runtime_api.h cuda.h device_types.h "
    "vector_functions.h vector_types.h";

/// CCCL is open source. Before CUDA 13 it had no folder of its own.
constexpr std::string_view cccl_folders = "cccl cub cuda nv thrust";

std::vector<fs::path> files_below(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, missing)) {
        if (entry.is_regular_file()) {
            files.push_back(entry);
        }
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace

bool is_redistributable(std::string_view library) {
    return std::ranges::contains(split(libraries, " "), nvrtc::stem_of(library));
}

std::vector<fs::path> redistributable_headers(const fs::path& include) {
    std::vector<fs::path> found;
    for (const std::string_view name : split(headers, " ")) {
        if (stamp_of(include / name)) {
            found.emplace_back(name);
        }
    }
    for (const std::string_view folder : split(cccl_folders, " ")) {
        for (const fs::path& file : files_below(include / folder)) {
            found.push_back(file.lexically_relative(include));
        }
    }
    return found;
}

// An installer, `cukiln sdk` and pip each keep them somewhere else.
std::vector<std::pair<std::string, fs::path>> licence_files(const fs::path& toolkit) {
    std::vector<fs::path> candidates = files_below(toolkit / "licences");
    candidates.insert(candidates.end(), {toolkit / "EULA.txt", toolkit / "LICENSE"});
    for (const fs::path& folder : {toolkit / "dist-info", toolkit / "../.."}) {
        std::error_code missing;
        for (const fs::path& wheel : fs::directory_iterator(folder, missing)) {
            if (const std::string name = wheel.filename().string();
                name.starts_with("nvidia_cuda_") && name.ends_with(".dist-info")) {
                candidates.append_range(files_below(wheel / "licenses"));
            }
        }
    }
    std::vector<std::pair<std::string, fs::path>> found;
    std::set<std::string> texts{""};
    for (const fs::path& file : candidates) {
        if (texts.insert(replace_all(try_read_file(file).value_or(""), "\r", "")).second) {
            found.emplace_back(formatted("NVIDIA-{}.txt", found.size() + 1), file);
        }
    }
    return found;
}

}  // namespace cukiln::bundle
