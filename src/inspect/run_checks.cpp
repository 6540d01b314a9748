#include <deque>
#include <set>
#include <span>

#include "inspect/findings.hpp"
#include "inspect/libraries.hpp"
#include "support/format.hpp"

namespace cukiln::inspect {
namespace {

/// The driver picks from each fatbin by itself, so one file of a program may suit a GPU when another does not.
std::optional<Finding> check_fatbin(const Binary& binary, std::span<const GpuImage> images, int gpu,
                                    const toolchain::Version& driver) {
    std::set<std::string> present;
    std::optional<toolchain::Version> ptx;
    for (const GpuImage& image : images) {
        if (image.runs_on(gpu) && (image.kind == GpuImage::Kind::MachineCode || driver.empty() ||
                                   image.version <= toolchain::newest_ptx(driver))) {
            return std::nullopt;
        }
        ptx = image.runs_on(gpu) ? image.version : ptx;
        if (image.kind == GpuImage::Kind::MachineCode || image.kind == GpuImage::Kind::Ptx) {
            present.insert(
                formatted("{}sm_{}", image.kind == GpuImage::Kind::Ptx ? "PTX for " : "", image.architecture));
        }
    }
    if (ptx) {
        return Finding{
            "ptx-version", binary.name,
            formatted("for sm_{} it has only PTX {}, and a driver for CUDA {} reads up to PTX {}", gpu,
                      toolchain::text_of(*ptx), toolchain::text_of(driver),
                      toolchain::text_of(toolchain::newest_ptx(driver))),
            formatted(
                "Update the driver, or add machine code with --arch {}, from a toolkit of the driver's major version.",
                gpu)};
    }
    if (present.empty()) {
        return std::nullopt;
    }
    return Finding{"gpu-code", binary.name,
                   formatted("it has no code that runs on sm_{}, only {}", gpu, join(present, ", ")),
                   formatted("Build it with --arch {0}, or for nvcc -arch=sm_{0}.", gpu)};
}

void check_gpu(const Binary& binary, int gpu, const toolchain::Version& driver, std::vector<Finding>& findings) {
    std::optional<Finding> first;
    std::size_t fatbins = 0;
    std::size_t unfit = 0;
    for (auto start = binary.gpu_images.begin(); start != binary.gpu_images.end(); ++fatbins) {
        const auto end = std::find_if(start, binary.gpu_images.end(),
                                      [&](const GpuImage& image) { return image.fatbin != start->fatbin; });
        const std::optional<Finding> finding = check_fatbin(binary, {start, end}, gpu, driver);
        unfit += finding ? 1U : 0U;
        first = first ? first : finding;
        start = end;
    }
    // A large library has a fatbin for each GPU, and chooses among them itself.
    constexpr std::size_t most_that_must_all_fit = 100;
    if (first && (unfit == fatbins || fatbins <= most_that_must_all_fit)) {
        first->problem = unfit == fatbins ? first->problem
                                          : formatted("in {} of its {} modules, {}", unfit, fatbins, first->problem);
        findings.push_back(*first);
    }
}

bool is_loadable(const std::string& name, const Binary& binary, const Environment& environment) {
    const bool for_windows = binary.is_for_windows();
    std::vector<fs::path> folders = own_search_folders(binary.name, binary.search_folders, for_windows, environment);
    folders.append_range(for_windows ? path_folders(environment) : Words{});
    folders.append_range(for_windows ? std::vector<fs::path>{value_of(environment, "SystemRoot") + "/System32"}
                                     : system_folders());
    return (for_windows ? is_part_of_windows(name)
                        : try_read_file("/etc/ld.so.cache").value_or("").contains("/" + name + '\0')) ||
           std::ranges::any_of(folders,
                               [&](const fs::path& folder) { return !file_in(folder, name, for_windows).empty(); });
}

}  // namespace

std::vector<Finding> check_run(const Binary& binary, const Machine& machine, const Environment& environment) {
    std::vector<Finding> findings;
    for (const int gpu : machine.gpus) {
        check_gpu(binary, gpu, machine.driver, findings);
    }
    for (const std::string& name : binary.kind == Binary::Kind::Object ? Words{} : binary.dependencies) {
        if (!is_part_of_driver(name) && !is_loadable(name, binary, environment)) {
            findings.push_back(
                {"missing-library", binary.name,
                 formatted("it needs {}, which is nowhere that the system would look", name),
                 formatted("{}, or let `cukiln bundle` gather all that it needs.",
                           binary.is_for_windows() ? "Put that DLL beside it"
                                                   : "Link it with -Wl,-rpath for that library's folder")});
        }
    }
    return findings;
}

std::vector<Finding> check_files(const Words& paths, const Machine& machine, const Environment& environment) {
    std::deque<MappedFile> files;
    std::vector<Binary> binaries;
    for (const std::string& path : paths) {
        std::ranges::move(read_binaries(path, files.emplace_back(path).bytes()), std::back_inserter(binaries));
    }
    std::vector<Finding> findings = check_link(binaries);
    for (const Binary& binary : binaries) {
        std::ranges::move(check_run(binary, machine, environment), std::back_inserter(findings));
    }
    return findings;
}

}  // namespace cukiln::inspect
