// Preprocesses files with GCC and with cukiln's own preprocessor, and prints a line for each: "same", "left" with the
// reason, or "DIFFERENT". It says how much came from the cache's recordings. The two texts of a file that differs are
// left beside it.
//
// usage: preprocess-both COMPILER OPTION... -- FILE...

#include <chrono>
#include <print>
#include <ranges>

#include "plan/preprocessing/in_process.hpp"
#include "plan/reuse/compiler_probe.hpp"
#include "support/error.hpp"

namespace {

using namespace cukiln;

bool compare(const plan::Build& build, const plan::Step& step) {
    exec::JobLog ours_log;
    const auto start = std::chrono::steady_clock::now();
    const std::optional<std::string> ours = plan::preprocess_in_process(build, step, ours_log);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (!ours) {
        std::print("left {}: {}\n", step.input(), join(ours_log.notes, " "));
        return true;
    }
    exec::JobLog log;
    const ProcessResult run = build.run(step, log);
    const std::string theirs = run.output.err + try_read_file(build.path(step.output())).value_or("");
    const bool is_same = *ours == theirs;
    std::print("{} {}: {:.3f} s against {:.3f} s; {}\n", is_same ? "same" : "DIFFERENT", step.input(), seconds.count(),
               log.cpu_seconds, join(ours_log.notes, " "));
    if (!is_same) {
        write_file(step.input() + ".ours", *ours);
        write_file(step.input() + ".gcc", theirs);
    }
    return is_same;
}

int run(const Words& arguments) {
    const auto separator = std::ranges::find(arguments, "--");
    const plan::Plan plan{current_environment()};
    const plan::Invocation invocation;
    const plan::HostOptions host_options;
    const std::optional<cache::Store> store = cache::Store::open(plan.environment);
    const TemporaryFolder work(fs::temp_directory_path());
    plan::Tally tally;
    exec::Slots slots(plan.environment, 1);
    plan::Step step{plan::Tool::Preprocessor, {arguments.begin(), separator}};
    append(step.words, {"-E", "-x", "c++", "source", "-o", formatted("{}/text.ii", plan::work_folder)});
    const std::optional<toolchain::HostCompiler> compiler = plan::probe_compiler(step, plan.environment);
    const plan::Build build{invocation, plan, host_options, compiler, store, tally, slots, work.path()};
    bool is_same = true;
    for (const std::string& file : std::span(separator, arguments.end()) | std::views::drop(1)) {
        step.set_input(file);
        is_same &= compare(build, step);
    }
    return is_same ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try { return run(own_arguments(argc, argv)); } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
