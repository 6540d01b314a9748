#include "package/export_header.hpp"
#include "package/flags.hpp"
#include "package/link.hpp"
#include "support/error.hpp"

namespace cukiln::package {
namespace {

/// Writes the header, and returns the linker's options for the exports and the import libraries.
Words prepare_dll(Workshop& workshop) {
    const Request& request = workshop.request;
    const bool is_msvc = request.target() == toolchain::Target::Msvc;
    const std::string import_library = workshop.product(request.output.stem() += ".lib");
    Words options{"-shared", "-Xlinker", (is_msvc ? "/implib:" : "--out-implib=") + import_library};
    const std::vector<Export> exports = find_exports(workshop);
    write_export_header(workshop, exports);
    std::string definitions;
    for (const Export& item : exports) {
        definitions += item.is_marked ? "" : item.name + "\n";
    }
    if (!definitions.empty()) {
        write_file(workshop.file("exports.def"), "EXPORTS\n" + definitions);
        append(options, {"-Xlinker", (is_msvc ? "/def:" : "") + workshop.file("exports.def")});
    }
    return options;
}

}  // namespace

void link_for_windows(Workshop& workshop, Words objects, const WindowsRuntime& runtime) {
    const Request& request = workshop.request;
    const plan::Invocation& invocation = request.invocation;
    const std::string output = workshop.product(request.output);
    Words inputs = objects;
    append(inputs, request.libraries);
    if (const std::optional<std::string> linked = link_windows_device_code(workshop, inputs)) {
        objects.push_back(*linked);
    }
    Words command = workshop.clang_command();
    const std::string lld_link = toolchain::find_lld_link(command[0], workshop.environment);
    if (request.kind == OutputKind::StaticLibrary) {
        command = {lld_link, "/lib", "/out:" + output};
        for (const std::string& object : objects) {
            command.push_back(fs::absolute(object).string());
        }
        workshop.run(command, "gathering the objects");
        write_pkg_config(workshop, link_flags(request.toolkit, invocation, runtime, true));
        return;
    }
    const bool is_msvc = request.target() == toolchain::Target::Msvc;
    append(command, {"--driver-mode=g++", "-fuse-ld=lld", "-Qunused-arguments", "-o", output, "-Xlinker",
                     is_msvc ? "/Brepro" : "--no-insert-timestamp"});
    append(command, invocation.host_compiler_options);
    append(command, objects);
    append(command, request.libraries);
    append(command, request.kind == OutputKind::SharedLibrary ? prepare_dll(workshop) : Words{});
    append(command, link_flags(request.toolkit, invocation, runtime, true));
    append(command, is_msvc ? Words{} : Words{"-static-libstdc++"});
    workshop.run(command, "linking");

    const fs::path import_library = workshop.product(request.output.stem() += ".lib");
    if (request.kind == OutputKind::SharedLibrary && stamp_of(import_library)) {
        fs::copy_file(import_library, workshop.product("lib" + request.library_name() + ".dll.a"));
    }
    const std::string image = read_file(output);
    for (const fs::path& dll : dlls_needed_by(image, runtime)) {
        workshop.companions.push_back(dll);
    }
}

}  // namespace cukiln::package
