#include "plan/compile.hpp"

#include "exec/report.hpp"
#include "plan/build_log.hpp"
#include "plan/clang/clang_plan.hpp"
#include "plan/command/new_host.hpp"
#include "plan/command/nvcc_exe.hpp"
#include "plan/engine.hpp"
#include "plan/reuse/compiler_probe.hpp"
#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln::plan {
namespace {

struct Command {
    const std::string& nvcc;
    Invocation& invocation;
    const Environment& environment;
    exec::Slots& slots;
    std::optional<cache::Store> store;
    Tally tally = {};
    LoggedCommand logged = {};

    Outcome bypass(std::string_view reason, const std::optional<Plan>& plan) {
        tally.count(formatted("bypass/{}", reason));
        tally.explain(formatted("left to nvcc: {}", reason));
        Words command{nvcc};
        if (const std::optional<toolchain::HostCompiler> compiler = plan ? probe_plan(*plan, store) : std::nullopt) {
            append(command, as_nvcc_arguments(options_for_new_host(*plan, *compiler, environment)));
        }
        append(command, invocation.arguments);
        return {{}, command};
    }

    /// nvcc would quietly compile for Linux, so it may only be left to explain a command that it refuses.
    Outcome bypass_clang(std::string_view reason) {
        ProcessResult refusal = refusal_of(nvcc, invocation, environment);
        if (refusal.exit_code == 0) {
            throw Error("the Clang engine cannot build this command, because of {}.", reason);
        }
        return {{std::move(refusal.output), refusal.exit_code}};
    }

    /// Nothing is sliced or cached, since no text that cl.exe has preprocessed has been tried.
    Outcome leave_to_msvc() {
        if (invocation.print_graph) {
            throw Error("with MSVC, nvcc runs the whole command, so there is no job graph. Use --dryrun instead.");
        }
        defer_interrupts();
        tally.explain("left to nvcc: the host compiler is MSVC");
        ProcessResult result = run_with_msvc(nvcc, invocation, environment);
        return {{std::move(result.output), result.exit_code}};
    }

    void report(const exec::Graph& graph, const exec::GraphRun& run, Output& output) {
        logged.add(graph, run);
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
        if (invocation.uses_msvc) {
            return leave_to_msvc();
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
        std::optional<LastPlan::Recalled> last = fast_path && !uses_clang ? fast_path->recall_plan() : std::nullopt;
        std::optional<Plan> plan = last ? std::move(last->plan) : ask_for_plan(nvcc, invocation, environment);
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
        use_temporary_folder(plan->environment, work.path().string());
        take_over_module_ids(*plan);
        if (uses_clang) {
            retarget_to_clang(*plan, *units, invocation, environment);
        }
        const std::optional<toolchain::HostCompiler> compiler =
            last ? std::move(last->compiler) : probe_plan(*plan, store);
        if (os::is_windows && compiler && invocation.platform.target == toolchain::Target::MinGW) {
            toolchain::require_mingw(*compiler);
        }
        if (const Words options =
                compiler && !uses_clang ? options_for_new_host(*plan, *compiler, environment) : Words{};
            !options.empty()) {
            adapt_to_new_host(*plan, options);
        }
        std::optional<Team> team;
        if (store && Team::is_wanted(environment)) {
            team.emplace(*plan, invocation, *store, work.path());
        }
        const Build build{invocation, *plan,       host_options,           compiler, store, tally,
                          slots,      work.path(), team ? &*team : nullptr};
        Engine engine(build, std::move(*units));
        if (fast_path && engine.is_recordable()) {
            fast_path->count_first_run(tally);
        } else {
            fast_path.reset();
        }
        std::optional<Output> shared = fast_path ? fast_path->replay_shared(build) : std::nullopt;
        StepResult result = shared ? StepResult{std::move(*shared)} : run_jobs(engine, fast_path);
        result.output.err += team ? team->faults.take_notices() : "";
        return {std::move(result)};
    }

    [[nodiscard]] StepResult run_jobs(Engine& engine, const std::optional<FastPath>& fast_path) {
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
    // NVIDIA's tools paste this path into C strings and comma-separated lists, and GCC splits it at `=`. nvcc.exe
    // hands it to cmd without quotes.
    const std::string_view unwanted = os::is_windows ? ",= ;&^" : "\"\\,=\n";
    std::string folder = plain_name(value_of(environment, os::temporary_variable), unwanted);
    if (folder.empty() || fs::absolute(folder).generic_string().find_first_of(unwanted) != std::string::npos) {
        return os::is_windows ? value_of(environment, "SystemRoot") + "/Temp" : "/tmp";
    }
    return folder;
}

Outcome compile(const std::string& nvcc, Invocation invocation, const Environment& environment, exec::Slots& slots) {
    Command command{nvcc, invocation, environment, slots,
                    invocation.cache && invocation.slice ? cache::Store::open(environment) : std::nullopt};
    Outcome outcome = command.run();
    for (const std::string& line : invocation.explain ? command.tally.explanations() : Words{}) {
        outcome.result.output.err += formatted("cukiln: {}\n", line);
    }
    if (!invocation.log_file.empty() && !invocation.files.empty()) {
        command.logged.append_to_log(invocation, command.tally, outcome.result.exit_code);
    }
    if (command.store) {
        cache::add_counters(*command.store, command.tally.counters());
    }
    return outcome;
}

}  // namespace cukiln::plan
