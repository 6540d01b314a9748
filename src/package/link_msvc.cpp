#include "package/link.hpp"

namespace cukiln::package {

void link_with_msvc(Workshop& workshop, Words objects) {
    const Request& request = workshop.request;
    if (request.kind == OutputKind::StaticLibrary && workshop.is_relocatable) {
        Words arguments = objects;
        append(arguments, {"-dlink", "-o", objects.emplace_back(workshop.file("device-link.obj"))});
        workshop.require(workshop.nvcc(arguments), "linking the device code");
    }
    append(objects, request.libraries);
    append(objects, request.kind == OutputKind::StaticLibrary   ? Words{"-lib"}
                    : request.kind == OutputKind::SharedLibrary ? Words{"-shared"}
                                                                : Words{});
    append(objects, {"-o", workshop.product(request.output)});
    workshop.require(workshop.nvcc(objects), "linking");
    fs::remove(workshop.product(request.output.stem() += ".exp"));
}

}  // namespace cukiln::package
