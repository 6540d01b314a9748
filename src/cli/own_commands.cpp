#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/cache.hpp"
#include "cli/commands.hpp"
#include "support/build_id.hpp"

namespace cukiln::cli {
namespace {

/// The values of all options. Only one command runs, so those that mean the same are shared.
struct Values {
    package::Choices choices;
    Words program_arguments;
    Words words;
    std::string text;
    Flags flags = Flags::All;
    bool wants_available = false;
    int exit_code = 0;
};

void add_target(CLI::App& command, Values& values) {
    command.add_option("--target", values.choices.target,
                       "x86_64-linux-gnu, x86_64-windows-gnu or x86_64-windows-msvc");
}

/// A command that also takes nvcc's options.
CLI::App& add_compiling_command(CLI::App& app, const char* name, const char* summary, const char* example,
                                Values& values) {
    CLI::App& command = *app.add_subcommand(name, summary)->allow_extras();
    command.set_help_flag("--help", "Print this help");
    command.footer(fmt::format("All other options are nvcc's.\nExample: {}", example));
    add_target(command, values);
    command.add_option("--toolkit", values.choices.toolkit,
                       "A fetched toolkit's version, a toolkit's folder, or an nvcc");
    return command;
}

void add_build_options(CLI::App& command, package::Choices& choices) {
    command.add_option("--arch", choices.architectures, "GPUs, such as 80,90a; or native, all or all-major");
    command.add_option("--engine", choices.engine, "nvidia, or clang, which Windows targets imply");
    command.add_option("--jobs", choices.jobs, "Run at most this many jobs at once");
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

void add_sdk_command(CLI::App& app, Values& values) {
    CLI::App& sdk =
        *app.add_subcommand("sdk", "List, fetch or remove toolkits, from NVIDIA's wheels")->require_subcommand(0, 1);
    sdk.footer("Example: cukiln sdk fetch 13.0 --with cublas");
    CLI::App& list = *sdk.add_subcommand("list", "Show the toolkits that have been fetched");
    list.add_flag("--available", values.wants_available, "Show those that the index has instead");
    CLI::App& fetch = *sdk.add_subcommand("fetch", "Fetch the compiler for Linux, or the runtime for Windows");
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
            list_sdks(values.wants_available);
        }
    });
}

void add_cache_command(CLI::App& app, Values& values) {
    CLI::App& cache = *app.add_subcommand("cache", "Show hits, misses and time saved, or clear or trim the cache");
    cache.require_subcommand(0, 1);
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
    app.set_version_flag("--version", fmt::format("cukiln {}", version()));
    app.require_subcommand(0, 1);
    app.add_subcommand("nvcc", "Stand in for nvcc, which may be a path: cukiln nvcc -c kernel.cu");
    add_build_commands(app, values);
    add_sdk_command(app, values);
    add_cache_command(app, values);
    add_compare_command(app, values);
    app.footer("Options for `cukiln nvcc` and `cukiln-nvcc`, beside nvcc's own:\n" + plan::options_help());
    try {
        app.parse(arguments.empty() ? Words{"--help"} : Words(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return values.exit_code;
}

}  // namespace cukiln::cli
