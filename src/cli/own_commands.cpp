#include <CLI/CLI.hpp>

#include "cli/cache.hpp"
#include "cli/commands.hpp"
#include "cli/reference.hpp"
#include "plan/build_log.hpp"
#include "support/build_id.hpp"
#include "support/format.hpp"

namespace cukiln::cli {
namespace {

/// The values of all options. Only one command runs, so those that mean the same are shared.
struct Values {
    package::Choices choices;
    nvrtc::Preparation preparation;
    std::string output;
    Words program_arguments;
    Words words;
    std::string text;
    Flags flags = Flags::All;
    bool wants_all = false;
    bool wants_json = false;
    int exit_code = 0;
};

void add_target(CLI::App& command, Values& values) {
    command.add_option("--target", values.choices.target,
                       "x86_64-linux-gnu, x86_64-windows-gnu or x86_64-windows-msvc");
}

void add_toolkit(CLI::App& command, Values& values) {
    command.add_option("--toolkit", values.choices.toolkit,
                       "A fetched toolkit's version, a toolkit's folder, or an nvcc");
}

/// A command that also takes nvcc's options.
CLI::App& add_compiling_command(CLI::App& app, const char* name, const char* summary, const char* example,
                                Values& values) {
    CLI::App& command = *app.add_subcommand(name, summary)->allow_extras();
    command.set_help_flag("--help", "Print this help");
    command.footer(formatted("All other options are nvcc's.\nExample: {}", example));
    add_target(command, values);
    add_toolkit(command, values);
    return command;
}

void add_gpu_options(CLI::App& command, package::Choices& choices) {
    command.add_option("--arch", choices.architectures, "GPUs, such as 80,90a; or native, all or all-major");
    command.add_option("--jobs", choices.jobs, "Run at most this many jobs at once");
}

void add_build_options(CLI::App& command, package::Choices& choices) {
    add_gpu_options(command, choices);
    command.add_option("--engine", choices.engine, "nvidia, or clang, which Windows targets imply");
}

void add_build_commands(CLI::App& app, Values& values) {
    CLI::App& build =
        add_compiling_command(app, "build", "Make an object, library, DLL or program; -o's ending says which",
                              "cukiln build kernel.cu api.cpp -O2 -o kernel.dll", values);
    add_build_options(build, values.choices);
    build.add_option("--runtime", values.choices.msvc_runtime, "MSVC's C runtime: MT, MD (the default), MTd or MDd");
    build.add_option("--msvc-root", values.choices.msvc_root, "The folder with MSVC's headers and libraries");
    build.callback([&] { build_command(values.choices, build.remaining()); });

    CLI::App& run = add_compiling_command(app, "run", "Build a program for this machine's GPU, and run it",
                                          "cukiln run hello.cu -O2 -- ARGUMENTS", values);
    add_build_options(run, values.choices);
    run.callback([&] { run_command(values.choices, run.remaining(), values.program_arguments); });

    CLI::App& flags = add_compiling_command(
        app, "flags", "Print the options with which plain C or C++ calls CUDA",
        "x86_64-w64-mingw32-gcc app.c $(cukiln flags --target x86_64-windows-gnu -lcuda)", values);
    CLI::Option* compile =
        flags.add_flag_callback("--cflags", [&] { values.flags = Flags::Compile; }, "Only those for compiling");
    CLI::Option* link =
        flags.add_flag_callback("--libs", [&] { values.flags = Flags::Link; }, "Only those for linking");
    flags
        .add_flag_callback(
            "--dlls", [&] { values.flags = Flags::Dlls; }, "Instead, the DLLs to put beside a Windows program")
        ->excludes(compile->excludes(link), link);
    flags.callback([&] { flags_command(values.choices, flags.remaining(), values.flags); });
}

void add_kernel_commands(CLI::App& app, Values& values) {
    CLI::App& kernels = add_compiling_command(app, "kernels", "Make a C library of typed launchers, and its header",
                                              "cukiln kernels saxpy.cu -o libsaxpy.a", values);
    add_gpu_options(kernels, values.choices);
    kernels.add_option("--prefix", values.text, "What the library's names start with; the default is its own name");
    kernels.callback([&] { kernels_command(values.choices, values.text, kernels.remaining()); });

    CLI::App& loader = *app.add_subcommand("loader", "Write a C file with all of the driver API, loaded on first use");
    loader.footer("Example: cukiln loader -o cuda_loader.c");
    loader.add_option("-o", values.text, "The C file")->required();
    add_toolkit(loader, values);
    loader.callback([&] { loader_command(values.choices.toolkit, values.text); });
}

/// One that takes a value each time that it is given.
void add_list(CLI::App& command, const char* name, Words& list, const char* help) {
    command.add_option(name, list, help)->allow_extra_args(false);
}

void add_shipping_commands(CLI::App& app, Values& values) {
    nvrtc::Preparation& wanted = values.preparation;
    CLI::App& prepare =
        *app.add_subcommand("prepare", "Compile ahead of time what an application will ask libcukiln for");
    prepare.footer("Example: cukiln prepare blur.cu -o build --variant 'RADIUS=2' --variant 'RADIUS=8;T=half'");
    prepare.add_option("source", wanted.source, "With the file name and the text that the application gives")
        ->required();
    prepare.add_option("-o", wanted.folder, "The folder that the application is in")->required();
    prepare.add_option("--arch", values.choices.architectures, "GPUs, such as 80,90; the default is all-major");
    add_list(prepare, "--variant", wanted.variants, "The defines of one variant, with semicolons between");
    add_list(prepare, "--instance", wanted.instances, "An instance of a template, in the application's order");
    add_list(prepare, "--option", wanted.options, "One of NVRTC's, as in --option=--use_fast_math");
    add_list(prepare, "--header", wanted.headers, "A file that the application gives as a header in memory");
    add_list(prepare, "--link", wanted.linked, "Device code that the application links with");
    add_toolkit(prepare, values);
    prepare.callback([&] { values.exit_code = prepare_command(values.choices, wanted); });

    CLI::App& bundle = *app.add_subcommand("bundle", "Gather an application and all that it needs but the driver");
    bundle.footer("Example: cukiln bundle build/app.exe -o dist/app.zip --with kernels");
    bundle.add_option("application", values.text, "A program for Linux or Windows")->required();
    bundle.add_option("-o", values.output, "A folder, a .zip or a .tar.gz")->required();
    add_list(bundle, "--with", values.words, "A file, library or folder of yours to add");
    add_toolkit(bundle, values);
    bundle.callback([&] { bundle_command(values.choices, values.text, values.output, values.words); });
}

void add_explaining_commands(CLI::App& app, Values& values) {
    CLI::App& doctor =
        add_compiling_command(app, "doctor", "Check this machine's tools, or why files do not link or run",
                              "cukiln doctor main.obj kernels.lib --gpu 86", values);
    doctor.add_option("--gpu", values.words, "Check for these GPUs, such as 75,90, and not this machine's")
        ->delimiter(',')
        ->allow_extra_args(false);
    doctor.add_option("--driver", values.text, "Check for a driver of this CUDA version, such as 12.4");
    doctor.add_flag("--json", values.wants_json, "Print JSON");
    doctor.callback([&] {
        values.exit_code =
            doctor_command(values.choices, doctor.remaining(), values.words, values.text, values.wants_json);
    });

    CLI::App& inspect = *app.add_subcommand("inspect", "Show a file's GPU code, kernels, exports and dependencies");
    inspect.footer("Example: cukiln inspect libkernels.so --arch 90");
    inspect.add_option("file", values.text, "A program, library, object, archive, fatbin, cubin or PTX file")
        ->required();
    inspect.add_option("--arch", values.words, "List only the kernels for these GPUs")
        ->delimiter(',')
        ->allow_extra_args(false);
    inspect.add_flag("--kernels", values.wants_all, "List the kernels however many there are");
    inspect.add_flag("--json", values.wants_json, "Print JSON");
    inspect.callback([&] { inspect_command(values.text, values.words, values.wants_all, values.wants_json); });

    CLI::App& report = *app.add_subcommand("report", "Turn a build's log into a page that shows where the time went");
    report.footer("Example: CUKILN_FLAGS=--cukiln-log=$PWD/build.log make; cukiln report build.log -o report.html");
    report.add_option("log", values.text, "What --cukiln-log wrote")->required();
    report.add_option("-o", values.output, "The page")->required();
    report.callback([&] {
        package::check_input(values.text, values.output);
        replace_file(values.output, plan::report_page(values.text, read_file(values.text)));
    });

    CLI::App& clangd =
        *app.add_subcommand("clangd", "Write a compile_commands.json with which clangd reads CUDA")->allow_extras();
    clangd.set_help_flag("--help", "Print this help");
    clangd.footer(
        "It takes a build's own compile_commands.json, or sources and nvcc's options; -o names another output.\n"
        "Example: cukiln clangd build/compile_commands.json");
    clangd.callback([&] { clangd_command(clangd.remaining()); });
}

void add_sdk_command(CLI::App& app, Values& values) {
    CLI::App& sdk =
        *app.add_subcommand("sdk", "List, fetch or remove toolkits, from NVIDIA's wheels")->require_subcommand(0, 1);
    sdk.footer("Example: cukiln sdk fetch 13.0 --with cublas");
    CLI::App& list = *sdk.add_subcommand("list", "Show the toolkits that have been fetched");
    list.add_flag("--available", values.wants_all, "Show those that the index has instead");
    CLI::App& fetch =
        *sdk.add_subcommand("fetch", "Fetch the compiler for this system, or with --target the runtime for Windows");
    fetch.add_option("version", values.text, "Such as 13 or 13.0; the default is the newest");
    fetch.add_option("--with", values.words, "More parts, such as cublas,curand")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_target(fetch, values);
    CLI::App& remove = *sdk.add_subcommand("remove", "Remove a fetched toolkit");
    remove.add_option("version", values.text, "Such as 13.0")->required();
    add_target(remove, values);
    sdk.callback([&] {
        if (fetch.parsed()) {
            fetch_sdk(values.text, values.choices.target, values.words);
        } else if (remove.parsed()) {
            remove_sdk(values.text, values.choices.target);
        } else {
            list_sdks(values.wants_all);
        }
    });
}

void add_cache_command(CLI::App& app, Values& values) {
    CLI::App& cache = *app.add_subcommand("cache", "Show hits, misses and time saved, or clear or trim the cache");
    cache.require_subcommand(0, 1)->footer("Example: cukiln cache trim 2G");
    cache.add_subcommand("clear", "Remove every entry and count")->callback(clear_cache);
    CLI::App& trim = *cache.add_subcommand("trim", "Remove the least recently used entries");
    trim.add_option("size", values.text, "What may stay, such as 500M; the default is CUKILN_CACHE_SIZE");
    trim.callback([&] { trim_cache(values.text); });
    cache.callback([&] {
        if (cache.get_subcommands().empty()) {
            show_cache();
        }
    });
}

void add_compare_command(CLI::App& app, Values& values) {
    CLI::App& compare =
        *app.add_subcommand("compare", "Tell whether two builds have the same GPU code and host symbols");
    compare.footer("Example: cukiln compare ours.o nvccs.o");
    compare.add_option("files", values.words, "Two objects, libraries, programs, cubins, fatbins or PTX files")
        ->expected(2)
        ->required();
    compare.callback([&] { values.exit_code = compare_command(values.words[0], values.words[1]); });
}

}  // namespace

int own_command(Words arguments) {
    Values values;
    if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end() && arguments[0] == "run") {
        values.program_arguments.assign(dashes + 1, arguments.end());
        arguments.erase(dashes, arguments.end());
    }
    CLI::App app("Builds CUDA code: nvcc's GPU code, sooner.", "cukiln");
    app.set_version_flag("--version", formatted("cukiln {}", version()));
    app.require_subcommand(0, 1);
    app.add_subcommand("nvcc", "Stand in for nvcc, which may be a path")
        ->footer("Example: cukiln nvcc -O3 -c kernel.cu");
    add_build_commands(app, values);
    add_kernel_commands(app, values);
    add_shipping_commands(app, values);
    add_explaining_commands(app, values);
    add_sdk_command(app, values);
    add_cache_command(app, values);
    add_compare_command(app, values);
    app.add_flag_callback(
        "--completion", [&] { print({completion_script(app), ""}); }, "Print bash's completion script");
    app.add_flag_callback("--man-page", [&] { print({manual_page(app), ""}); }, "Print the man page");
    app.footer("Options for `cukiln nvcc` and `cukiln-nvcc`, beside nvcc's own:\n" + plan::options_help());
    try {
        app.parse(arguments.empty() ? Words{"--help"} : Words(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return values.exit_code;
}

}  // namespace cukiln::cli
