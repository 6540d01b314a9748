#include "toolchain/msvc.hpp"

#include "toolchain/version.hpp"

namespace cukiln::toolchain {
namespace {

using Folders = std::vector<fs::path>;

constexpr const char* compiler_in_toolset = "bin/Hostx64/x64/cl.exe";

Folders children_of(const Folders& parents, const fs::path& below) {
    Folders children;
    for (const fs::path& parent : parents) {
        for (const std::string& name : parent.empty() ? Words{} : names_in(parent / below)) {
            children.push_back(parent / below / name);
        }
    }
    return children;
}

/// Among folders that are named by their versions. An uninstaller leaves some behind, so `file` has to be there.
std::optional<fs::path> newest_with(Folders folders, const fs::path& file) {
    std::erase_if(folders, [&](const fs::path& folder) { return !stamp_of(folder / file); });
    const auto newest = std::ranges::max_element(
        folders, {}, [](const fs::path& folder) { return parse_version(folder.filename().string()); });
    return newest == folders.end() ? std::nullopt : std::optional(newest->make_preferred());
}

Folders installations(const Environment& environment) {
    const fs::path programs = value_of(environment, "ProgramFiles(x86)");
    const Folders releases = children_of({value_of(environment, "ProgramFiles"), programs}, "Microsoft Visual Studio");
    Folders found = children_of(releases, "");
    if (const std::string vswhere = (programs / "Microsoft Visual Studio/Installer/vswhere.exe").string();
        !programs.empty() && is_program(vswhere)) {
        const ProcessResult answer =
            run_process({vswhere, "-products", "*", "-utf8", "-property", "installationPath"}, environment);
        found.append_range(split(answer.output.out, "\n"));
    }
    return found;
}

void prepend(std::string& list, const Folders& folders) {
    std::string text;
    for (fs::path folder : folders) {
        text += folder.make_preferred().string() + ";";
    }
    list.insert(0, text);
}

}  // namespace

std::optional<Msvc> find_msvc(const std::string& root, const Environment& environment) {
    const Folders named = root.empty() ? Folders{} : Folders{fs::absolute(root)};
    const std::optional<fs::path> toolset = newest_with(
        children_of(root.empty() ? installations(environment) : named, "VC/Tools/MSVC"), compiler_in_toolset);
    if (!toolset) {
        return std::nullopt;
    }
    Msvc msvc{(*toolset / compiler_in_toolset).make_preferred()};
    Folders kits = children_of(named, "Windows Kits/10/Include");
    kits = kits.empty() ? children_of({value_of(environment, "ProgramFiles(x86)")}, "Windows Kits/10/Include") : kits;
    if (const std::optional<fs::path> headers = newest_with(kits, "um/Windows.h")) {
        const fs::path kit = headers->parent_path().parent_path();
        const fs::path libraries = kit / "Lib" / headers->filename();
        Environment& variables = msvc.environment.emplace(environment);
        prepend(variables["PATH"], {msvc.compiler.parent_path(), kit / "bin" / headers->filename() / "x64"});
        prepend(variables["INCLUDE"],
                {*toolset / "include", *headers / "ucrt", *headers / "um", *headers / "shared", *headers / "winrt"});
        prepend(variables["LIB"], {*toolset / "lib/x64", libraries / "ucrt/x64", libraries / "um/x64"});
    }
    return msvc;
}

}  // namespace cukiln::toolchain
