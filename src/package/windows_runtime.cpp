#include "package/windows_runtime.hpp"

#include <set>

#include "nvrtc/installation.hpp"
#include "slice/scanner.hpp"
#include "support/error.hpp"
#include "support/pe.hpp"
#include "toolchain/home.hpp"
#include "toolchain/sdk.hpp"

namespace cukiln::package {
namespace {

/// The driver's DLL comes with the driver, so its names are taken from the headers. Spare ones do no harm.
Words driver_functions(const fs::path& headers) {
    std::set<std::string> names;
    for (const char* const header : {"cuda.h", "cudaGL.h", "cudaD3D9.h", "cudaD3D10.h", "cudaD3D11.h"}) {
        const std::string text = try_read_file(headers / header).value_or("");
        for (const std::string_view word : split(text, " \t\r\n(),;*")) {
            if (word.size() > 2 && word.starts_with("cu") && word[2] >= 'A' && word[2] <= 'Z' &&
                slice::skip_name(word, 0) == word.size()) {
                for (const std::string_view per_thread : {"", "_ptds", "_ptsz"}) {
                    names.insert(formatted("{}{}", word, per_thread));
                }
            }
        }
    }
    return {names.begin(), names.end()};
}

}  // namespace

std::string part_with(std::string_view library) {
    const std::string name = lower_case(library);
    for (const std::string_view part :
         {"cublas", "cufft", "curand", "cusolver", "cusparse", "npp", "nvjpeg", "nvjitlink"}) {
        if (name.starts_with(part)) {
            return std::string(part);
        }
    }
    return name.starts_with("nvrtc") ? "nvrtc" : "";
}

void fetch_windows_parts(const toolchain::Version& version, Words missing, const Environment& environment) {
    const toolchain::Sdk sdk{version, toolchain::System::Windows};
    const Words present = toolchain::parts_of(sdk, environment);
    missing.emplace_back("cudart");
    std::erase_if(missing,
                  [&](const std::string& part) { return part.empty() || std::ranges::contains(present, part); });
    try {
        if (!missing.empty()) {
            toolchain::fetch_sdk(sdk, missing, environment);
        }
    } catch (const Error& error) {
        throw Error(
            "this build needs {0} from CUDA {1} for Windows, and {2}\nWithout a network, run `cukiln sdk fetch {1} "
            "--target x86_64-windows-gnu --with {0}` on another machine, and copy the folder that it names to {3}",
            join(missing, ","), toolchain::text_of(sdk.version), error.what(),
            toolchain::sdk_folder(sdk, environment).string());
    }
}

void write_import_library(const fs::path& library, const std::string& dll, const Words& names,
                          const std::string& lld_link, const Environment& environment) {
    create_private_folders(library.parent_path());
    const TemporaryFolder scratch(plain_name(library.parent_path().string()));
    write_file(scratch.path() / "names.def", formatted("LIBRARY {}\nEXPORTS\n{}\n", dll, join(names, "\n")));
    const ProcessResult result =
        run_process({lld_link, "/lib", "/machine:x64", "/def:" + (scratch.path() / "names.def").string(),
                     "/out:" + (scratch.path() / "new.lib").string()},
                    environment);
    if (result.exit_code != 0 || names.empty()) {
        throw Error(
            "cannot make an import library for {}. Remove its toolkit with `cukiln sdk remove`, and try again.\n{}",
            dll, result.output.err);
    }
    fs::rename(scratch.path() / "new.lib", library);
}

// NVIDIA's own .lib files hold loaders that were compiled for MSVC's C runtime.
WindowsRuntime windows_runtime(const Toolkit& toolkit, const plan::Invocation& invocation,
                               const Environment& environment) {
    const toolchain::Sdk sdk{toolkit.version, toolchain::System::Windows};
    const std::string lld_link =
        toolchain::find_lld_link(toolchain::find_clang(invocation.host_compiler, environment), environment);
    Words parts;
    std::ranges::transform(invocation.libraries, std::back_inserter(parts), part_with);
    fetch_windows_parts(toolkit.version, parts, environment);
    const fs::path folder = toolchain::sdk_folder(sdk, environment);
    WindowsRuntime runtime{folder / "import", folder / "include", {}};
    for (const fs::path& file : fs::recursive_directory_iterator(folder / "bin")) {
        const std::string name = file.filename().string();
        const fs::path library = runtime.import_libraries / (nvrtc::stem_of(name) + ".lib");
        if (file.extension() != ".dll" || name.ends_with(".alt.dll")) {
            continue;
        }
        runtime.dlls.push_back(file);
        if (!stamp_of(library)) {
            const MappedFile dll(file);
            const std::vector<std::string_view> names = pe::read(dll.bytes()).value_or(pe::File{}).exports;
            write_import_library(library, name, {names.begin(), names.end()}, lld_link, environment);
        }
    }
    if (const fs::path library = runtime.import_libraries / "cuda.lib"; !stamp_of(library)) {
        write_import_library(library, "nvcuda.dll", driver_functions(runtime.headers), lld_link, environment);
    }
    if (std::ranges::contains(invocation.libraries, "cukiln")) {
        runtime.dlls.push_back(toolchain::libcukiln_folder(true) / "cukiln.dll");
    }
    return runtime;
}

std::vector<fs::path> dlls_needed_by(std::string_view image, const WindowsRuntime& runtime) {
    std::vector<fs::path> needed;
    const auto add_named_in = [&](std::string_view bytes) {
        for (const fs::path& dll : runtime.dlls) {
            // NVRTC puts the version into the name of its builtins library as it runs.
            const std::string name = dll.filename().string();
            if (!std::ranges::contains(needed, dll) &&
                bytes.contains(name.starts_with("nvrtc-builtins64") ? "nvrtc-builtins" : name)) {
                needed.push_back(dll);
            }
        }
    };
    add_named_in(image);
    for (std::size_t next = 0; next < needed.size(); ++next) {
        add_named_in(MappedFile(needed[next]).bytes());
    }
    return needed;
}

}  // namespace cukiln::package
