#include "kernels/library.hpp"

#include "exec/scheduler.hpp"
#include "kernels/compiler.hpp"
#include "kernels/windows_object.hpp"
#include "package/windows_runtime.hpp"
#include "support/coff.hpp"
#include "support/error.hpp"
#include "toolchain/home.hpp"

namespace cukiln::kernels {
namespace {

using package::Workshop;

std::string image_file(const Workshop& workshop, std::size_t source) {
    return workshop.file(formatted("{}.fatbin", source));
}

/// Returns a description for each source and architecture, source by source.
std::vector<Description> compile_sources(Workshop& workshop, const Request& request) {
    const std::vector<package::SourceFile>& sources = workshop.request.sources;
    const std::string prelude = (toolchain::overlay_folder(workshop.environment) / "kernels/prelude.h").string();
    const std::size_t count = request.architectures.size();
    std::vector<plan::StepResult> results(sources.size() * (1 + count));
    std::vector<Description> descriptions(sources.size() * count);
    exec::Graph graph;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        graph.add({"image", "", {}, [&, source](exec::JobLog&) {
                       workshop.progress.show("compiling " + sources[source].path);
                       results[source] = compile_image(workshop, {sources[source].path, prelude}, request.architectures,
                                                       image_file(workshop, source));
                       return results[source].exit_code == 0;
                   }});
    }
    for (std::size_t at = 0; at < descriptions.size(); ++at) {
        graph.add({"description", "", {}, [&, at](exec::JobLog&) {
                       const std::string file = workshop.file(formatted("{}.ptx", at));
                       plan::StepResult result = compile_description(workshop, {sources[at / count].path, prelude},
                                                                     request.architectures[at % count], file);
                       if (result.exit_code != 0) {
                           results[sources.size() + at] = std::move(result);
                           return false;
                       }
                       descriptions[at] = read_description(read_file(file));
                       return fs::remove(file);
                   }});
    }
    exec::run_graph(graph, workshop.slots);
    if (interrupted()) {
        throw Error("interrupted");
    }
    for (std::size_t at = 0; at < results.size(); ++at) {
        workshop.require(results[at],
                         "compiling " + sources[at < sources.size() ? at : (at - sources.size()) / count].path);
    }
    return descriptions;
}

void write_for_linux(Workshop& workshop, const Request& request, const Interface& interface, const GpuCode& code) {
    const std::string compiler = plan::host_compiler_for_nvcc(workshop.request.invocation, workshop.environment);
    const std::string output = workshop.product(workshop.request.output);
    write_file(workshop.file("kernels.c"), source_text(interface, code));
    Words command{compiler, "-x",  "c", "-O1", "-fPIC", "-fno-stack-protector", workshop.file("kernels.c"),
                  "-o",     output};
    append(command, request.form != Form::SharedLibrary
                        ? Words{"-c"}
                        : Words{"-shared", "-Wl,--as-needed,-Bsymbolic", "-ldl", "-lpthread", "-Xlinker",
                                "-soname=" + workshop.request.output.filename().string()});
    workshop.run(command, "compiling the launchers");
    if (request.form == Form::StaticLibrary) {
        Words symbols = interface.exports();
        for (const Function& function : interface.functions) {
            append(symbols, function.takes_small_struct() ? Words{function.name + "_with_addresses"} : Words{});
        }
        write_file(output, coff::archive(read_file(output), symbols));
    }
}

void link_dll(Workshop& workshop, const Interface& interface, const std::string& object) {
    const fs::path& name = workshop.request.output;
    const std::string linker =
        toolchain::find_lld_link(toolchain::find_clang("", workshop.environment), workshop.environment);
    Words imports;
    for (const coff::Symbol& symbol : coff::read(object).symbols) {
        append(imports, symbol.section == 0 ? Words{replace_all(symbol.name, "__imp_", "")} : Words{});
    }
    package::write_import_library(workshop.file("kernel32.lib"), "kernel32.dll", imports, linker, workshop.environment);
    write_file(workshop.file("kernels.obj"), object);
    write_file(workshop.file("exports.def"), formatted("EXPORTS\n{}\n", join(interface.exports(), "\n")));
    const std::string import_library = workshop.product(name.stem() += ".lib");
    workshop.run({linker, "/dll", "/noentry", "/nodefaultlib", "/Brepro", "/def:" + workshop.file("exports.def"),
                  "/out:" + workshop.product(name), "/implib:" + import_library, workshop.file("kernels.obj"),
                  workshop.file("kernel32.lib")},
                 "linking");
    fs::copy_file(import_library, workshop.product("lib" + workshop.request.library_name() + ".dll.a"));
}

void write_dependencies(const Workshop& workshop) {
    std::string rules;
    for (std::size_t source = 0; source < workshop.request.sources.size(); ++source) {
        const std::string rule = read_file(image_file(workshop, source) + ".d");
        rules += workshop.request.dependency_target() + rule.substr(rule.find(" :"));
    }
    replace_file(workshop.request.dependency_file(), rules);
}

}  // namespace

void build_library(const Request& request, const Environment& environment) {
    defer_interrupts();
    Workshop workshop(request.compiling, environment);
    const package::Toolkit& toolkit = request.compiling.toolkit;
    const std::vector<Description> descriptions = compile_sources(workshop, request);
    Interface interface{request.prefix, request.compiling.invocation.files, request.architectures};
    describe(interface, descriptions, toolkit.include_folders);
    // Machine code runs on any driver of the toolkit's major version.
    GpuCode code{{}, 1000 * toolkit.version.at(0)};
    for (std::size_t source = 0; source < interface.sources.size(); ++source) {
        code.images.push_back(read_file(image_file(workshop, source)));
    }

    write_file(workshop.product(request.header), header_text(interface));
    const std::string output = workshop.product(request.compiling.output);
    if (request.form == Form::Source) {
        write_file(output, source_text(interface, code));
    } else if (!request.is_for_windows) {
        write_for_linux(workshop, request, interface, code);
    } else if (const std::string object = windows_object(interface, code); request.form == Form::SharedLibrary) {
        link_dll(workshop, interface, object);
    } else {
        write_file(output, request.form == Form::Object ? object : coff::archive(object, interface.exports()));
    }
    workshop.deliver();
    if (request.compiling.invocation.dependencies != plan::DependencyMode::None) {
        write_dependencies(workshop);
    }
}

}  // namespace cukiln::kernels
