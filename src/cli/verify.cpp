// Compressed GPU code cannot be compared, so both builds are repeated without compression, into a temporary folder.

#include "cli/commands.hpp"
#include "inspect/contents.hpp"
#include "plan/compile.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace cukiln::cli {
namespace {

/// The outputs by name. nvcc names them in `folder`.
std::map<std::string, inspect::Contents> build_into(const fs::path& folder, Words command, const plan::Invocation& invocation,
                                                    Environment environment) {
    fs::create_directory(folder);
    const Words arguments = plan::arguments_for_comparison(invocation, folder.string());
    command.insert(command.end(), arguments.begin(), arguments.end());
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

std::string differences(const std::set<std::string>& theirs, const std::set<std::string>& ours) {
    constexpr std::size_t shown = 10;
    std::string text;
    for (const auto& [owner, from, other] : {std::tuple{"nvcc", &theirs, &ours}, {"cukiln", &ours, &theirs}}) {
        Words only;
        std::ranges::set_difference(*from, *other, std::back_inserter(only));
        for (std::size_t at = 0; at < std::min(only.size(), shown); ++at) {
            text += fmt::format("  only {}: {}\n", owner, only[at]);
        }
    }
    return text;
}

}  // namespace

int verify_command(const std::string& nvcc, const plan::Invocation& invocation, const Environment& environment) {
    defer_interrupts();
    const TemporaryFolder work(plan::temporary_root(environment));
    Environment with_nvcc = environment;
    with_nvcc["CUKILN_NVCC"] = nvcc;
    const fs::path drop_in = fs::path(own_program_path()).replace_filename("cukiln-nvcc");
    auto ours = build_into(work.path() / "cukiln", {drop_in.string()}, invocation, with_nvcc);
    const auto theirs = build_into(work.path() / "nvcc", {nvcc}, invocation, environment);
    if (theirs.empty()) {
        throw Error("verify: the output could not be moved aside for comparison. Give -o on the command line, not in an option file.");
    }
    for (const auto& [name, expected] : theirs) {
        const inspect::Contents& found = ours[name];
        // PTX also numbers things that never reach machine code, so it decides only where there is none.
        const bool has_machine_code = !expected.gpu_code.empty();
        const std::string report = differences(expected.gpu_code, found.gpu_code) + (has_machine_code ? "" : differences(expected.ptx, found.ptx)) +
                                   differences(expected.host_symbols, found.host_symbols);
        if (!report.empty()) {
            throw Error("verify: {} differs from nvcc's. Build with --cukiln-no-slice, and please report this.\n{}", name, report);
        }
        print({"", fmt::format("cukiln: verify: {} matches nvcc's: {} {}, {} host symbols\n", name,
                               has_machine_code ? expected.gpu_code.size() : expected.ptx.size(),
                               has_machine_code ? "GPU code and data sections" : "PTX modules", expected.host_symbols.size())});
    }
    return 0;
}

}  // namespace cukiln::cli
