#include "inspect/binary.hpp"
#include "package/flags.hpp"
#include "package/link.hpp"
#include "support/format.hpp"

namespace cukiln::package {

namespace {

/// Whether an object or library has relocatable device code, and no device link of its own.
bool awaits_device_link(const std::string& path) {
    const std::string bytes = path.ends_with(".so") ? "" : read_file(path);
    return bytes.contains(inspect::register_linked_binary) && !bytes.contains("__cudaPrelinkedFatbins");
}

}  // namespace

void link_for_linux(Workshop& workshop, Words objects) {
    const Request& request = workshop.request;
    const std::string output = workshop.product(request.output);
    Words unlinked;
    std::ranges::copy_if(objects, std::back_inserter(unlinked), awaits_device_link);
    std::ranges::copy_if(request.libraries, std::back_inserter(unlinked), awaits_device_link);
    if (!unlinked.empty()) {
        append(unlinked, {"-dlink", "-o", objects.emplace_back(workshop.file("device-link.o"))});
        workshop.require(workshop.nvcc(unlinked), "linking the device code");
    }
    if (request.kind >= OutputKind::SharedLibrary) {
        for (const std::string& library : request.libraries) {
            // nvcc does not know a name such as libx.so.1.
            append(objects,
                   library.contains(".so.") ? Words{"-Xlinker", formatted("\"{}\"", library)} : Words{library});
        }
        append(objects, {"--no-device-link", "-o", output});
        if (request.kind == OutputKind::SharedLibrary) {
            append(objects, {"-shared", "-Xlinker", formatted("-soname=\"{}\"", request.output.filename().string())});
        }
        workshop.require(workshop.nvcc(objects), "linking");
        return;
    }
    Words command = request.kind == OutputKind::Object ? Words{"ld", "-r", "-o", output} : Words{"ar", "qcsD", output};
    append(command, objects);
    workshop.run(command, "gathering the objects");
    if (request.kind == OutputKind::StaticLibrary) {
        write_pkg_config(workshop, link_flags(request.toolkit, request.invocation, {}, true));
    }
}

}  // namespace cukiln::package
