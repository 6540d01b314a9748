// Compressed GPU code cannot be compared, so both builds are repeated without compression, into a temporary folder.

#include "cli/commands.hpp"
#include "inspect/contents.hpp"
#include "plan/compile.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::cli {
namespace {

/// The outputs by name. nvcc names them in `folder`.
std::map<std::string, inspect::Contents> build_into(const fs::path& folder, Words command,
                                                    const plan::Invocation& invocation, Environment environment) {
    fs::create_directory(folder);
    append(command, plan::arguments_for_comparison(invocation, folder.string()));
    environment["CUKILN_FLAGS"] = invocation.cache ? "" : "--cukiln-no-cache";
    environment["CUKILN_FLAGS"] += invocation.slice ? "" : " --cukiln-no-slice";
    environment["TMPDIR"] = folder.parent_path().string();
    if (const ProcessResult result = run_process(command, environment); result.exit_code != 0) {
        throw Error("verify: {} failed on a command that cukiln built:\n{}", command[0], result.output.err);
    }
    std::map<std::string, inspect::Contents> outputs;
    for (const fs::path& file : fs::directory_iterator(folder)) {
        outputs[file.filename().string()] = inspect::contents_of(read_file(file));
    }
    return outputs;
}

}  // namespace

int verify_command(const std::string& nvcc, const plan::Invocation& invocation, const Environment& environment) {
    defer_interrupts();
    const TemporaryFolder work(plan::temporary_root(environment));
    Environment with_nvcc = environment;
    with_nvcc["CUKILN_NVCC"] = nvcc;
    const fs::path drop_in = fs::path(own_program_path()).replace_filename("cukiln-nvcc");
    auto ours = build_into(work.path() / "cukiln", {drop_in.string()}, invocation, with_nvcc);
    const auto theirs =
        build_into(work.path() / "nvcc", {nvcc}, invocation, toolchain::for_starting(nvcc, environment));
    if (theirs.empty()) {
        throw Error(
            "verify: the output could not be moved aside for comparison. Give -o on the command line, not in an option "
            "file.");
    }
    for (const auto& [name, expected] : theirs) {
        const inspect::Comparison comparison = inspect::compare(expected, "nvcc's", ours[name], "cukiln's");
        if (!comparison.same) {
            throw Error("verify: {}: {}\nBuild this file with --cukiln-no-slice, and please report it.", name,
                        comparison.report);
        }
        print({"", formatted("cukiln: verify: {}: {}\n", name, comparison.report)});
    }
    return 0;
}

int compare_command(const std::string& first, const std::string& second) {
    const inspect::Contents expected = inspect::contents_of(read_file(first));
    if (expected.gpu_code.empty() && expected.ptx.empty() && expected.host_symbols.empty()) {
        throw Error("{} has no uncompressed GPU code and no symbols. Build both files with --no-compress.", first);
    }
    const inspect::Comparison comparison =
        inspect::compare(expected, first, inspect::contents_of(read_file(second)), second);
    print({comparison.report + "\n", ""});
    return comparison.same ? 0 : 1;
}

}  // namespace cukiln::cli
