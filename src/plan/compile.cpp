#include "plan/compile.hpp"

#include "exec/report.hpp"
#include "plan/clang_plan.hpp"
#include "plan/engine.hpp"
#include "plan/lookups.hpp"
#include "plan/new_host.hpp"
#include "support/error.hpp"

namespace cukiln::plan {
namespace {

/// Through the first step that shows how CUDA sources are preprocessed, or else the first that reads a source.
std::optional<toolchain::HostCompiler> probe_plan(const Plan& plan) {
    auto step = std::ranges::find_if(plan.steps, [](const Step& candidate) {
        return candidate.tool == Tool::Preprocessor && candidate.has("-include");
    });
    step = step == plan.steps.end() ? plan.steps.begin() : step;
    const bool reads_source = step->tool == Tool::Preprocessor || step->tool == Tool::HostCompiler;
    return reads_source ? probe_compiler(*step, plan.environment) : std::nullopt;
}

struct Command {
    const std::string& nvcc;
    Invocation& invocation;
    const Environment& environment;
    exec::Slots& slots;
    std::optional<cache::Store> store;
    Tally tally = {};

    Outcome bypass(std::string_view reason, const std::optional<Plan>& plan) {
        tally.count(fmt::format("bypass/{}", reason));
        tally.explain(fmt::format("left to nvcc: {}", reason));
        Words command{nvcc};
        if (const std::optional<toolchain::HostCompiler> compiler = plan ? probe_plan(*plan) : std::nullopt) {
            append(command, as_nvcc_arguments(options_for_new_host(*plan, *compiler, environment)));
        }
        append(command, invocation.arguments);
        return {{}, command};
    }

    /// nvcc would quietly compile for Linux, so it may only be left to explain a command that it refuses.
    Outcome bypass_clang(std::string_view reason) {
        Words command{nvcc, "--dryrun"};
        append(command, invocation.plan_arguments);
        ProcessResult refusal = run_to_end(command, environment);
        if (refusal.exit_code == 0) {
            throw Error("the Clang engine cannot build this command, because of {}.", reason);
        }
        return {{std::move(refusal.output), refusal.exit_code}};
    }

    void report(const exec::Graph& graph, const exec::GraphRun& run, Output& output) const {
        output.err += invocation.print_times ? exec::times_text(graph, run) : "";
        if (!invocation.trace_file.empty()) {
            replace_file(invocation.trace_file, exec::trace_json(graph, run));
        }
    }

    Outcome run() {
        const bool uses_clang = invocation.uses_clang();
        if (invocation.asks_about_nvcc) {
            return bypass(invocation.bypass, std::nullopt);
        }
        if (uses_clang) {
            replace_host_compiler(invocation, toolchain::find_clang(invocation.host_compiler, environment));
        }
        defer_interrupts();
        if (!invocation.bypass.empty() && !(uses_clang && one_of(invocation.bypass, {"-E", "--preprocess"}))) {
            return uses_clang ? bypass_clang(invocation.bypass)
                              : bypass(invocation.bypass, ask_for_plan(nvcc, invocation, environment));
        }
        std::optional<FastPath> fast_path;
        if (store && !invocation.print_graph) {
            if (std::optional<Output> messages =
                    fast_path.emplace(*store, nvcc, invocation, environment).replay(tally)) {
                report({}, {}, *messages);
                return {{std::move(*messages)}};
            }
        }
        std::optional<Plan> plan = ask_for_plan(nvcc, invocation, environment);
        std::optional<std::vector<Unit>> units = plan ? find_units(*plan) : std::nullopt;
        if (!plan || !units) {
            constexpr std::string_view reason = "a plan that is refused or not understood";
            return uses_clang ? bypass_clang(reason) : bypass(reason, plan);
        }
        const HostOptions host_options = classify_host_options(plan->steps);
        if (host_options.mode == HostMode::Unsupported && !uses_clang) {
            return bypass("the host compiler's " + host_options.cause, plan);
        }
        invocation.slice &= host_options.mode != HostMode::Unsupported;
        const TemporaryFolder work(temporary_root(environment));
        plan->environment["TMPDIR"] = work.path().string();
        take_over_module_ids(*plan);
        if (uses_clang) {
            retarget_to_clang(*plan, *units, invocation, environment);
        }
        const std::optional<toolchain::HostCompiler> compiler = probe_plan(*plan);
        if (const Words options =
                compiler && !uses_clang ? options_for_new_host(*plan, *compiler, environment) : Words{};
            !options.empty()) {
            adapt_to_new_host(*plan, options);
        }
        const Build build{invocation, *plan, host_options, compiler, store, tally, slots, work.path()};
        Engine engine(build, std::move(*units));
        return {run_jobs(engine, fast_path)};
    }

    [[nodiscard]] StepResult run_jobs(Engine& engine, const std::optional<FastPath>& fast_path) const {
        if (invocation.print_graph) {
            return {{exec::graph_text(engine.graph()), ""}};
        }
        const exec::GraphRun run = exec::run_graph(engine.graph(), slots);
        if (interrupted()) {
            return {{}, 1};
        }
        StepResult result = engine.result();
        report(engine.graph(), run, result.output);
        if (run.succeeded && fast_path) {
            engine.record(*fast_path, run);
        }
        return result;
    }
};

}  // namespace

std::string temporary_root(const Environment& environment) {
    // NVIDIA's tools paste this path into C strings and comma-separated lists, and GCC splits it at `=`.
    const std::string folder = value_of(environment, "TMPDIR");
    return folder.empty() || fs::absolute(folder).string().find_first_of("\"\\,=\n") != std::string::npos ? "/tmp"
                                                                                                          : folder;
}

Outcome compile(const std::string& nvcc, Invocation invocation, const Environment& environment, exec::Slots& slots) {
    Command command{nvcc, invocation, environment, slots,
                    invocation.cache && invocation.slice ? cache::Store::open(environment) : std::nullopt};
    Outcome outcome = command.run();
    for (const std::string& line : invocation.explain ? command.tally.explanations() : Words{}) {
        outcome.result.output.err += fmt::format("cukiln: {}\n", line);
    }
    if (command.store) {
        cache::add_counters(*command.store, command.tally.counters());
    }
    return outcome;
}

}  // namespace cukiln::plan
