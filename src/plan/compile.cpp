#include "plan/compile.hpp"

#include <fmt/format.h>

#include "exec/report.hpp"
#include "plan/nvidia_engine.hpp"

namespace cukiln::plan {
namespace {

struct Command {
    const std::string& nvcc;
    const Invocation& invocation;
    const Environment& environment;
    std::optional<cache::Store> store;
    Tally tally = {};

    std::nullopt_t bypass(std::string_view reason) {
        tally.count(fmt::format("bypass/{}", reason));
        tally.explain(fmt::format("left to nvcc: {}", reason));
        return std::nullopt;
    }

    void report(const exec::Graph& graph, const exec::GraphRun& run) const {
        if (invocation.print_times) {
            print({"", exec::times_text(graph, run)});
        }
        if (!invocation.trace_file.empty()) {
            replace_file(invocation.trace_file, exec::trace_json(graph, run));
        }
    }

    std::optional<int> run() {
        if (!invocation.bypass.empty()) {
            return bypass(invocation.bypass);
        }
        defer_interrupts();
        std::optional<FastPath> fast_path;
        if (store && !invocation.print_graph) {
            if (const std::optional<Output> messages =
                    fast_path.emplace(*store, nvcc, invocation, environment).replay(tally)) {
                print(*messages);
                report({}, {});
                return 0;
            }
        }
        std::optional<Plan> plan = ask_for_plan(nvcc, invocation, environment);
        std::optional<std::vector<Unit>> units = plan ? find_units(*plan) : std::nullopt;
        if (!plan || !units) {
            return bypass("a plan that is refused or not understood");
        }
        const HostOptions host_options = classify_host_options(plan->steps);
        if (host_options.mode == HostMode::Unsupported) {
            return bypass("the host compiler's " + host_options.cause);
        }
        const TemporaryFolder work(temporary_root(environment));
        plan->environment["TMPDIR"] = work.path().string();
        take_over_module_ids(*plan);
        exec::Slots slots(environment, invocation.jobs);
        const Build build{invocation, *plan, host_options, store, tally, slots, work.path()};
        NvidiaEngine engine(build, std::move(*units));
        return run_jobs(engine, slots, fast_path);
    }

    [[nodiscard]] int run_jobs(NvidiaEngine& engine, exec::Slots& slots,
                               const std::optional<FastPath>& fast_path) const {
        if (invocation.print_graph) {
            print({exec::graph_text(engine.graph()), ""});
            return 0;
        }
        const exec::GraphRun run = exec::run_graph(engine.graph(), slots);
        if (interrupted()) {
            return 1;
        }
        const StepResult result = engine.result();
        print(result.output);
        report(engine.graph(), run);
        if (run.succeeded && fast_path) {
            engine.record(*fast_path, run);
        }
        return result.exit_code;
    }
};

}  // namespace

std::string temporary_root(const Environment& environment) {
    // NVIDIA's tools paste this path into C strings and comma-separated lists, and GCC splits it at `=`.
    const std::string folder = value_of(environment, "TMPDIR");
    return folder.empty() || fs::absolute(folder).string().find_first_of("\"\\,=\n") != std::string::npos ? "/tmp"
                                                                                                          : folder;
}

std::optional<int> compile(const std::string& nvcc, const Invocation& invocation, const Environment& environment) {
    Command command{nvcc, invocation, environment,
                    invocation.cache && invocation.slice ? cache::Store::open(environment) : std::nullopt};
    const std::optional<int> exit_code = command.run();
    for (const std::string& line : invocation.explain ? command.tally.explanations() : Words{}) {
        print({"", fmt::format("cukiln: {}\n", line)});
    }
    if (command.store) {
        cache::add_counters(*command.store, command.tally.counters());
    }
    return exit_code;
}

}  // namespace cukiln::plan
