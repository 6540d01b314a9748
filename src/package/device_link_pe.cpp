#include <deque>
#include <set>

#include "inspect/binary.hpp"
#include "package/link.hpp"
#include "plan/command/nvcc_exe.hpp"
#include "support/bytes.hpp"
#include "support/coff.hpp"
#include "support/format.hpp"
#include "templates.hpp"

namespace cukiln::package {

// nvlink reads no Windows objects, so it gets their fatbins.
std::optional<std::string> link_windows_device_code(Workshop& workshop, const Words& files) {
    std::deque<MappedFile> mapped;
    std::vector<inspect::Binary> binaries;
    std::set<std::string_view> defined;
    for (const std::string& path : files) {
        for (inspect::Binary& binary : inspect::read_binaries(path, mapped.emplace_back(path).bytes())) {
            defined.insert_range(binary.exports);
            binaries.push_back(std::move(binary));
        }
    }
    Words arguments;
    std::string modules;
    for (const inspect::Binary& binary : binaries) {
        for (const std::string_view symbol : binary.imports) {
            if (symbol.starts_with(inspect::register_linked_binary) && defined.insert(symbol).second) {
                modules += formatted("MODULE({}) ", symbol.substr(inspect::register_linked_binary.size()));
                write_file(arguments.emplace_back(workshop.file(formatted("{}.fatbin", arguments.size()))),
                           inspect::fatbin_at(from(binary.bytes, binary.bytes.find(inspect::fatbin_magic))));
            }
        }
    }
    if (arguments.empty()) {
        return std::nullopt;
    }
    const std::string count = std::to_string(arguments.size());
    plan::Invocation for_nvlink;
    for_nvlink.plan_arguments = plan::parse_invocation(workshop.request.options, workshop.environment).arguments;
    plan::replace_host_compiler(for_nvlink, workshop.clang_command()[0]);
    append(arguments, {"-dlink", "-fatbin", "-o", workshop.file("linked.fatbin")});
    const ProcessResult linked = plan::run_without_host_compiler(workshop.request.toolkit.nvcc, arguments, for_nvlink,
                                                                 workshop.tool_environment());
    workshop.require({linked.output, linked.exit_code}, "linking the device code");

    write_file(workshop.file("device-link.cpp"),
               fill(templates::register_linked, {{"MODULES", modules}, {"COUNT", count}}));
    Words command = workshop.clang_command();
    append(command, {"-O2", "-w", "-c", workshop.file("device-link.cpp"), "-o", workshop.file("device-link.o")});
    workshop.run(command, "linking the device code");
    return workshop.file("device-link.o");
}

void device_link_for_windows(const plan::Invocation& invocation, const std::string& nvcc,
                             const Environment& environment) {
    const Request request{.invocation = invocation,
                          .toolkit = {nvcc},
                          .output = invocation.output.empty() ? "a_dlink.obj" : invocation.output,
                          .options = invocation.options};
    defer_interrupts();
    Workshop workshop(request, environment);
    const std::string output = workshop.product(request.output);
    if (const std::optional<std::string> object = link_windows_device_code(workshop, invocation.files)) {
        write_file(output, read_file(*object));
    } else {
        write_file(output, coff::write({}));
    }
    workshop.deliver();
}

}  // namespace cukiln::package
