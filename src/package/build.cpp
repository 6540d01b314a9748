#include "package/build.hpp"

#include <atomic>

#include "exec/scheduler.hpp"
#include "inspect/findings.hpp"
#include "package/link.hpp"
#include "package/windows_runtime.hpp"
#include "support/error.hpp"
#include "support/pe.hpp"

namespace cukiln::package {
namespace {

/// What ptxas and the front ends say of code that uses another file's device functions or variables.
bool needs_device_link(const plan::StepResult& result) {
    const std::string text = result.output.out + result.output.err;
    return text.contains("Unresolved extern") || text.contains("is treated as a static definition") ||
           text.contains("requires separate compilation mode") || text.contains("ignoring extern qualifier");
}

/// Named after the source, so that a linker's messages and an archive's listing make sense.
std::string object_for(const Workshop& workshop, std::size_t index) {
    const std::vector<SourceFile>& sources = workshop.request.sources;
    const auto name_of = [](const SourceFile& source) { return fs::path(source.path).filename().string(); };
    const auto earlier = std::ranges::count(std::span(sources).first(index), name_of(sources[index]), name_of);
    return workshop.file(formatted("{}{}{}", name_of(sources[index]), earlier == 0 ? "" : formatted("-{}", earlier + 1),
                                   workshop.request.invocation.uses_msvc ? ".obj" : ".o"));
}

/// False, with nothing shown, if the sources turn out to need relocatable device code.
bool compile_sources(Workshop& workshop) {
    const std::vector<SourceFile>& sources = workshop.request.sources;
    std::vector<plan::StepResult> results(sources.size());
    std::atomic<std::size_t> started = 0;
    exec::Graph graph;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        graph.add({sources[index].path, "", {}, [&, index](exec::JobLog&) {
                       const SourceFile& source = sources[index];
                       workshop.progress.show(formatted("[{}/{}] {}", ++started, sources.size(), source.path));
                       results[index] = workshop.nvcc("-c", source, object_for(workshop, index));
                       return results[index].exit_code == 0 &&
                              (workshop.is_relocatable || !needs_device_link(results[index]));
                   }});
    }
    exec::run_graph(graph, workshop.slots);
    if (interrupted()) {
        throw Error("interrupted");
    }
    if (!workshop.is_relocatable && std::ranges::any_of(results, needs_device_link)) {
        return false;
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        workshop.require(results[index], "compiling " + sources[index].path);
    }
    return true;
}

void link(Workshop& workshop, const Words& objects, const WindowsRuntime& runtime) {
    const Request& request = workshop.request;
    if (request.kind == OutputKind::Object && objects.size() == 1) {
        write_file(workshop.product(request.output), read_file(objects[0]));
    } else if (request.invocation.uses_msvc) {
        link_with_msvc(workshop, objects);
    } else if (is_windows(request.target())) {
        link_for_windows(workshop, objects, runtime);
    } else {
        link_for_linux(workshop, objects);
    }
}

/// What `cukiln doctor` would say of the link's inputs. The device link is ours to do, so it is not the user's fault.
std::string explain_link(const Workshop& workshop, Words files) {
    append(files, workshop.request.libraries);
    std::string text;
    try {
        for (const inspect::Finding& finding : inspect::check_files(files, {}, workshop.environment)) {
            text += finding.check == "device-link" ? "" : replace_all(finding.text(), workshop.file(""), "");
        }
    } catch (const Error& unreadable) {
        text = unreadable.what();
    }
    return text;
}

}  // namespace

void build(const Request& request, const Environment& environment) {
    defer_interrupts();
    Workshop workshop(request, environment);
    // It comes first, since it may bring headers.
    const WindowsRuntime runtime =
        is_windows(request.target()) && request.kind != OutputKind::Object && !request.invocation.uses_msvc
            ? windows_runtime(request.toolkit, request.invocation, environment)
            : WindowsRuntime{};
    if (!compile_sources(workshop)) {
        workshop.progress.say({"",
                               "cukiln: note: the sources share device code, so they are compiled as relocatable. "
                               "Give -rdc=true to skip the first attempt.\n"});
        workshop.is_relocatable = true;
        compile_sources(workshop);
    }
    Words objects;
    for (std::size_t index = 0; index < request.sources.size(); ++index) {
        const std::string& object = objects.emplace_back(object_for(workshop, index));
        if (request.target() == toolchain::Target::MinGW && request.kind <= OutputKind::StaticLibrary) {
            write_file(object, pe::with_padded_type_info(read_file(object)));
        }
    }
    append(objects, request.objects);
    workshop.progress.show("linking " + request.output.string());
    try {
        link(workshop, objects, runtime);
    } catch (const Error& error) {
        throw Error("{}\n{}", error.what(), explain_link(workshop, objects));
    }
    workshop.deliver();
}

}  // namespace cukiln::package
