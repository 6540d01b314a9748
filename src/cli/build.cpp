#include "package/build.hpp"

#include "cli/commands.hpp"
#include "package/architectures.hpp"
#include "package/flags.hpp"
#include "plan/compile.hpp"
#include "support/command_line.hpp"
#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln::cli {
namespace {

/// The toolkit's shared libraries may be in no folder that the loader knows. Its stubs must never be found.
Environment with_libraries(const package::Toolkit& toolkit, Environment environment) {
    const std::string programs = toolkit.programs.string();
    std::string& path = environment[os::is_windows ? "PATH" : "LD_LIBRARY_PATH"];
    for (const std::string& libraries :
         os::is_windows ? Words{programs, programs + "/x64", programs + "/x86_64"} : toolkit.library_folders) {
        if (!libraries.ends_with("/stubs")) {
            path.append(path.empty() ? "" : os::list_separator).append(libraries);
        }
    }
    return environment;
}

}  // namespace

void build_command(const package::Choices& choices, const Words& arguments) {
    const Environment environment = current_environment();
    package::build(package::make_request(choices, arguments, environment), environment);
}

void run_command(package::Choices choices, Words arguments, Words program_arguments) {
    const Environment environment = current_environment();
    const plan::Invocation given = plan::parse_invocation(arguments, environment);
    if (given.files.empty() || !given.output.empty()) {
        throw Error("name the sources and no output, as in: cukiln run hello.cu -- ARGUMENTS");
    }
    if (!os::is_windows &&
        is_windows(choices.target.empty() ? given.platform.target : toolchain::parse_target(choices.target))) {
        throw Error(
            "cukiln run builds for this machine. For Windows, use cukiln build with an output that ends in .exe.");
    }
    if (choices.architectures.empty() && given.architectures.empty()) {
        const package::Toolkit toolkit = package::find_toolkit(choices.toolkit, given, environment);
        choices.architectures = package::native_architectures(toolkit, environment);
        if (choices.architectures.empty()) {
            print(
                {"", "cukiln: note: this machine has no NVIDIA GPU with a working driver, so CUDA calls will fail.\n"});
            choices.architectures = "75";
        }
    }
    defer_interrupts();
    std::optional<TemporaryFolder> folder(plan::temporary_root(environment));
    const fs::path program =
        folder->path() / program_file(replace_all(fs::path(given.files[0]).stem().string(), ".", "_"));
    append(arguments, {"-o", program.string()});
    const package::Request request = package::make_request(choices, arguments, environment);
    package::build(request, environment);

    program_arguments.insert(program_arguments.begin(), program.filename().string());
    replace_process_with_file(program.string(), program_arguments, with_libraries(request.toolkit, environment), [&] {
        folder.reset();
        resume_interrupt();
    });
}

void flags_command(const package::Choices& choices, const Words& arguments, Flags wanted) {
    const Environment environment = current_environment();
    Words all = choices.as_arguments();
    append(all, arguments);
    const Words for_libcukiln = package::libcukiln_options(plan::parse_invocation(all, environment));
    append(all, for_libcukiln);
    const plan::Invocation invocation = plan::parse_invocation(all, environment);
    if (!invocation.files.empty()) {
        throw Error("cukiln flags takes no files, and was given {}. Name further libraries with -l.",
                    invocation.files[0]);
    }
    defer_interrupts();
    const package::Toolkit toolkit = package::find_toolkit(choices.toolkit, invocation, environment);
    if (invocation.uses_msvc && wanted == Flags::Link) {
        print(
            {shell_line({"-L" + (toolkit.programs.parent_path() / "lib/x64").string(), "-lcudart_static"}) + "\n", ""});
        return;
    }
    const package::WindowsRuntime runtime = is_windows(invocation.platform.target)
                                                ? package::windows_runtime(toolkit, invocation, environment)
                                                : package::WindowsRuntime{};
    if (wanted == Flags::Dlls) {
        for (const fs::path& dll : runtime.dlls) {
            const auto is_named = [&](const std::string& name) { return dll.filename().string().starts_with(name); };
            if (is_named("cudart") || std::ranges::any_of(invocation.libraries, is_named)) {
                print({dll.string() + "\n", ""});
            }
        }
        return;
    }
    Words flags = wanted == Flags::Link ? Words{} : package::compile_flags(toolkit, runtime);
    append(flags, wanted == Flags::Link || for_libcukiln.empty() ? Words{} : Words{for_libcukiln[0]});
    append(flags, wanted == Flags::Compile ? Words{} : package::link_flags(toolkit, invocation, runtime, false));
    print({(os::is_windows ? windows_line(flags) : shell_line(flags)) + "\n", ""});
}

}  // namespace cukiln::cli
