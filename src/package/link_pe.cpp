#include "package/export_header.hpp"
#include "package/flags.hpp"
#include "package/link.hpp"
#include "slice/scanner.hpp"
#include "support/error.hpp"
#include "templates.hpp"

namespace cukiln::package {
namespace {

/// A fatbin's header is its magic number, its version, the header's size, and the size of the rest.
std::string_view fatbin_in(std::string_view object) {
    constexpr std::string_view header("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
    const std::string_view fatbin = object.substr(std::min(object.find(header), object.size()));
    std::uint64_t size = 0;
    fatbin.substr(std::min(header.size(), fatbin.size())).copy(reinterpret_cast<char*>(&size), sizeof size);
    return fatbin.substr(0, header.size() + sizeof size + size);
}

/// nvlink reads no Windows objects, so it gets their fatbins. Returns the object that registers its result, if any.
std::optional<std::string> link_device_code(Workshop& workshop, const Words& objects) {
    Words arguments;
    std::string modules;
    for (const std::string& path : objects) {
        const std::string object = read_file(path);
        if (const std::size_t name = object.find(register_linked_binary); name != std::string::npos) {
            const std::size_t id = name + register_linked_binary.size();
            modules += fmt::format("MODULE({}) ", object.substr(id, slice::skip_name(object, id) - id));
            write_file(arguments.emplace_back(workshop.file(fmt::format("{}.fatbin", arguments.size()))),
                       fatbin_in(object));
        }
    }
    if (arguments.empty()) {
        return std::nullopt;
    }
    const std::string count = std::to_string(arguments.size());
    Words command = plan::parse_invocation(workshop.request.options, {}).arguments;
    plan::Invocation for_nvlink;
    for_nvlink.plan_arguments = std::move(command);
    plan::replace_host_compiler(for_nvlink, workshop.clang_command()[0]);
    command = {workshop.request.toolkit.nvcc, "-dlink", "-fatbin", "-o", workshop.file("linked.fatbin")};
    append(command, for_nvlink.plan_arguments);
    append(command, arguments);
    workshop.run(command, "linking the device code");

    write_file(workshop.file("device-link.cpp"),
               replace_all(replace_all(templates::register_linked, "@MODULES@", modules), "@COUNT@", count));
    command = workshop.clang_command();
    append(command, {"-O2", "-w", "-c", workshop.file("device-link.cpp"), "-o", workshop.file("device-link.o")});
    workshop.run(command, "linking the device code");
    return workshop.file("device-link.o");
}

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
    if (const std::optional<std::string> linked = link_device_code(workshop, objects)) {
        objects.push_back(*linked);
    }
    Words command = workshop.clang_command();
    const std::string lld_link = toolchain::find_lld_link(command[0], workshop.environment);
    if (request.kind == Kind::StaticLibrary) {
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
    append(command, request.kind == Kind::SharedLibrary ? prepare_dll(workshop) : Words{});
    append(command, link_flags(request.toolkit, invocation, runtime, true));
    append(command, is_msvc ? Words{} : Words{"-static-libstdc++"});
    workshop.run(command, "linking");

    const fs::path import_library = workshop.product(request.output.stem() += ".lib");
    if (request.kind == Kind::SharedLibrary && stamp_of(import_library)) {
        fs::copy_file(import_library, workshop.product("lib" + request.library_name() + ".dll.a"));
    }
    const std::string image = read_file(output);
    for (const fs::path& dll : dlls_needed_by(image, runtime)) {
        fs::create_symlink(dll, workshop.product(dll));
    }
}

}  // namespace cukiln::package
