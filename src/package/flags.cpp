#include "package/flags.hpp"

#include "slice/scanner.hpp"
#include "support/error.hpp"
#include "templates.hpp"
#include "toolchain/home.hpp"

namespace cukiln::package {
namespace {

using toolchain::Target;

std::string for_pkg_config(const Words& words) {
    std::string text;
    for (const std::string& word : words) {
        text += text.empty() ? "" : " ";
        for (const char c : word) {
            text += slice::in_name(c) && c != '$'                                   ? ""
                    : std::string_view("-+=.,/:").contains(std::string_view(&c, 1)) ? ""
                                                                                    : "\\";
            text += c;
        }
    }
    return text;
}

}  // namespace

// As system headers, the toolkit's do not warn that they redefine MinGW's __cdecl.
Words compile_flags(const Toolkit& toolkit, const WindowsRuntime& runtime) {
    Words flags;
    for (const std::string& folder : toolkit.include_folders) {
        flags.push_back("-isystem" + folder);
    }
    append(flags, runtime.headers.empty() ? Words{} : Words{"-idirafter" + runtime.headers.string()});
    return flags;
}

Words link_flags(const Toolkit& toolkit, const plan::Invocation& invocation, const WindowsRuntime& runtime,
                 bool with_cpp) {
    const Target target = invocation.platform.target;
    Words flags;
    for (const std::string& folder : invocation.library_folders) {
        flags.push_back("-L" + fs::absolute(folder).string());
    }
    for (const std::string& folder :
         is_windows(target) ? Words{runtime.import_libraries.string()} : toolkit.library_folders) {
        flags.push_back("-L" + folder);
    }
    for (const std::string& option : invocation.linker_options) {
        flags.push_back("-Wl," + option);
    }
    for (const std::string& library : invocation.libraries) {
        // Scripts written for Linux name these, which Windows has in its C runtime and in cudart.
        if (!is_windows(target) || !one_of(library, {"m", "rt", "dl", "cudart_static", "cudadevrt", "culibos"})) {
            flags.push_back("-l" + library);
        }
    }
    if (invocation.cudart != "none") {
        flags.emplace_back(is_windows(target) || invocation.cudart == "shared" ? "-lcudart" : "-lcudart_static");
    }
    if (target == Target::Linux) {
        append(flags, with_cpp ? Words{"-lcudadevrt", "-lstdc++", "-lm"} : Words{});
        append(flags, {"-lrt", "-lpthread", "-ldl"});
    } else if (target == Target::MinGW && with_cpp) {
        append(flags, {"-static-libgcc", "-Wl,-Bstatic,-lstdc++,-lgcc_eh,-lwinpthread,-Bdynamic"});
    }
    return flags;
}

Words libcukiln_options(const plan::Invocation& invocation) {
    if (!std::ranges::contains(invocation.libraries, "cukiln")) {
        return {};
    }
    const bool for_windows = is_windows(invocation.platform.target);
    const fs::path folder = toolchain::libcukiln_folder(for_windows);
    if (!stamp_of(folder / (for_windows ? "cukiln.dll" : "libcukiln.so"))) {
        throw Error("there is no libcukiln for {} in {}. Install all of cukiln, or in its source run: ./dev {}",
                    name_of(invocation.platform.target), folder.string(), for_windows ? "windows" : "build");
    }
    Words options{"-I" + (toolchain::own_prefix() / "include").string(), "-L" + folder.string()};
    append(options, for_windows ? Words{} : Words{"-Xlinker", formatted("-rpath=\"{}\"", folder.string())});
    return options;
}

void write_pkg_config(Workshop& workshop, const Words& flags) {
    const Request& request = workshop.request;
    const std::string name = request.library_name();
    write_file(workshop.product(name + ".pc"),
               fill(templates::pkg_config, {{"FLAGS", for_pkg_config(flags)},
                                            {"FILE", for_pkg_config({request.output.filename().string()})},
                                            {"NAME", for_pkg_config({name})}}));
}

}  // namespace cukiln::package
