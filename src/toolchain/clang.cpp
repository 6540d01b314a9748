#include "toolchain/clang.hpp"

#include <array>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/os.hpp"

namespace cukiln::toolchain {
namespace {

constexpr int oldest_clang = 22;

struct Runtime {
    std::string_view name;
    std::string_view for_clang;
};

constexpr auto runtimes =
    std::to_array<Runtime>({{"MT", "static"}, {"MD", "dll"}, {"MTd", "static_dbg"}, {"MDd", "dll_dbg"}});

int version_of(const std::string& clang, const Environment& environment) {
    return leading_number(run_process({clang, "-dumpversion"}, environment).output.out);
}

}  // namespace

std::string find_clang(const std::string& named, const Environment& environment) {
    constexpr int successors = 10;
    const std::string chosen =
        fs::path(named).filename().string().contains("clang") ? named : value_of(environment, "CUKILN_CLANG");
    for (int version = oldest_clang; chosen.empty() && version < oldest_clang + successors; ++version) {
        if (const ProgramSearch search = search_program(formatted("clang++-{}", version), environment); search.found) {
            return search.path();
        }
    }
    ProgramSearch search = search_program(chosen.empty() ? "clang++" : chosen, environment);
    if (os::is_windows && chosen.empty() && !search.found) {  // LLVM's installer leaves PATH alone unless it is asked.
        search = search_program(value_of(environment, "ProgramFiles") + "/LLVM/bin/clang++", environment);
    }
    if (!search.found || version_of(search.path(), environment) < oldest_clang) {
        throw Error("the Clang engine needs Clang {} or later, and {} {}. {}. Or set CUKILN_CLANG to one.",
                    oldest_clang, chosen.empty() ? "clang++" : chosen, search.found ? "is older" : "was not found",
                    os::is_windows ? "Install LLVM and MinGW-w64, or Visual Studio's C++ Build Tools instead"
                                   : formatted("On Debian or Ubuntu: apt install clang-{0} lld-{0}", oldest_clang));
    }
    return search.path();
}

std::string find_lld_link(const std::string& clang, const Environment& environment) {
    for (const std::string& name :
         {(fs::canonical(clang).parent_path() / "lld-link").string(), std::string("lld-link")}) {
        if (const ProgramSearch search = search_program(name, environment); search.found) {
            return search.path();
        }
    }
    throw Error("linking for Windows needs LLD, which is not beside {}. {}{}.", clang,
                os::is_windows ? "Install LLD " : "On Debian or Ubuntu: apt install lld-",
                version_of(clang, environment));
}

std::string parse_msvc_runtime(std::string_view name) {
    const std::string wanted = lower_case(name.substr(starts_with_any(name, {"/", "-"}) ? 1 : 0));
    for (const Runtime& runtime : runtimes) {
        if (lower_case(runtime.name) == wanted) {
            return std::string(runtime.name);
        }
    }
    throw Error("unknown C runtime '{}'. The runtimes are MT, MD, MTd and MDd.", name);
}

Words clang_options(const Platform& platform) {
    if (platform.target != Target::Msvc) {
        return platform.target == Target::MinGW ? Words{"--target=x86_64-w64-windows-gnu"} : Words{};
    }
    const fs::path root = platform.msvc_root;
    const auto* runtime = std::ranges::find(runtimes, platform.msvc_runtime, &Runtime::name);
    Words options{"--target=x86_64-pc-windows-msvc", formatted("-fms-runtime-lib={}", runtime->for_clang)};
    if (os::is_windows && root.empty()) {
        return options;  // Clang finds Visual Studio by itself.
    }
    if (root.empty() || !stamp_of((root / "VC/Tools/MSVC").string()) || !stamp_of((root / "Windows Kits").string())) {
        throw Error(
            "{} needs Microsoft's headers and libraries, which cukiln may not fetch{}. Give --msvc-root, or set "
            "CUKILN_MSVC_ROOT, to a folder that holds VC/Tools/MSVC and Windows Kits. Or build for {}.",
            name_of(Target::Msvc), root.empty() ? "" : " and did not find in " + root.string(), name_of(Target::MinGW));
    }
    append(options, {"-Xmicrosoft-windows-sys-root", fs::absolute(root).string()});
    return options;
}

}  // namespace cukiln::toolchain
