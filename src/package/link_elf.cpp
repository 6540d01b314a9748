#include "package/flags.hpp"
#include "package/link.hpp"

namespace cukiln::package {

void link_for_linux(Workshop& workshop, Words objects) {
    const Request& request = workshop.request;
    const std::string output = workshop.product(request.output);
    const bool has_relocatable_code = std::ranges::any_of(
        objects, [](const std::string& object) { return contains(read_file(object), register_linked_binary); });
    if (request.kind >= Kind::SharedLibrary) {
        append(objects, request.libraries);
        append(objects, {"-o", output});
        if (request.kind == Kind::SharedLibrary) {
            append(objects, {"-shared", "-Xlinker", fmt::format("-soname=\"{}\"", request.output.filename().string())});
        }
        // nvcc would run nvlink for each architecture, and the host compiler, only to find nothing to link.
        if (!has_relocatable_code && request.libraries.empty() && request.invocation.libraries.empty()) {
            objects.emplace_back("--no-device-link");
        }
        workshop.require(workshop.nvcc_with_options(objects), "linking");
        return;
    }
    if (has_relocatable_code) {
        Words arguments = objects;
        append(arguments, {"-dlink", "-o", objects.emplace_back(workshop.file("device-link.o"))});
        workshop.require(workshop.nvcc_with_options(arguments), "linking the device code");
    }
    Words command = request.kind == Kind::Object ? Words{"ld", "-r", "-o", output} : Words{"ar", "qcsD", output};
    append(command, objects);
    workshop.run(command, "gathering the objects");
    if (request.kind == Kind::StaticLibrary) {
        write_pkg_config(workshop, link_flags(request.toolkit, request.invocation, {}, true));
    }
}

}  // namespace cukiln::package
