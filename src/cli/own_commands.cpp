#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/cache.hpp"
#include "cli/commands.hpp"
#include "support/build_id.hpp"

namespace cukiln::cli {

int own_command(const Words& arguments) {
    CLI::App app("Builds CUDA code: nvcc's GPU code, sooner.", "cukiln");
    app.set_version_flag("--version", fmt::format("cukiln {}", version()));
    app.footer("Options for `cukiln nvcc` and `cukiln-nvcc`, beside nvcc's own:\n" + plan::options_help());
    app.require_subcommand(0, 1);
    app.add_subcommand("nvcc", "Stand in for nvcc, which may be a path: cukiln nvcc -c kernel.cu");

    CLI::App* cache = app.add_subcommand("cache", "Show hits, misses and time saved, or clear or trim the cache");
    cache->require_subcommand(0, 1);
    cache->add_subcommand("clear", "Remove every entry and count")->callback(clear_cache);
    std::string size;
    CLI::App* trim = cache->add_subcommand("trim", "Remove the least recently used entries");
    trim->add_option("size", size, "What may stay, such as 500M; the default is CUKILN_CACHE_SIZE");
    trim->callback([&] { trim_cache(size); });
    cache->callback([&] {
        if (cache->get_subcommands().empty()) {
            show_cache();
        }
    });

    int exit_code = 0;
    Words files;
    CLI::App* compare =
        app.add_subcommand("compare", "Tell whether two builds have the same GPU code and host symbols");
    compare->add_option("files", files, "Two objects, libraries, programs, cubins, fatbins or PTX files")
        ->expected(2)
        ->required();
    compare->callback([&] { exit_code = compare_command(files[0], files[1]); });

    try {
        app.parse(arguments.empty() ? Words{"--help"} : Words(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return exit_code;
}

}  // namespace cukiln::cli
