// distcc takes a job for a preprocessed source, which it sends as it is, and the result for an object.

#include "plan/team/workers.hpp"

#include <charconv>

#include "plan/reuse/lookups.hpp"
#include "plan/team/remote_job.hpp"
#include "support/build_id.hpp"
#include "support/error.hpp"

namespace cukiln::plan {
namespace {

/// Sending it would cost more than ptxas takes.
constexpr std::int64_t least_ptx = 20'000;

/// The host compile includes the stubs and some headers, so those are taken in here. Macros are left for the
/// worker to expand, since unoptimised code depends on which tokens came from one. Returns the step for the worker.
Step without_preprocessing(Step step) {
    while (step.has("-isystem") || step.has("-D") || step.has("-U") || step.has("-I")) {
        for (const std::string_view option : {"-isystem", "-D", "-U", "-I"}) {
            step.remove(option, true);
        }
    }
    std::erase_if(step.words, [](const std::string& word) { return starts_with_any(word, {"-D", "-I", "-U"}); });
    step.set_input(step.input() + ".ii");
    step.words.insert(step.words.begin() + 1, {"-fpreprocessed", "-fdirectives-only"});
    return step;
}

/// Nothing if the step does not suit a worker.
std::optional<RemoteJob> job_for(const Build& build, const Step& step, exec::JobLog& log, const Canceller* canceller) {
    const bool is_host = step.tool == Tool::HostCompiler;
    const bool has_line_table = std::ranges::any_of(
        build.plan.steps, [](const Step& any) { return any.tool == Tool::DeviceCompiler && any.has_line_table(); });
    if (has_line_table ||
        (is_host && (build.host_options.mode != HostMode::Plain || !build.compiler || build.compiler->is_clang)) ||
        (step.tool == Tool::Assembler && stamp_of(build.path(step.input())).value_or(Stamp{}).size < least_ptx)) {
        return std::nullopt;
    }
    RemoteJob job{std::string(build_id()), is_host ? without_preprocessing(step) : step};
    job.step.words[0] = step.program_name();
    if (!suits_worker(job.step)) {
        return std::nullopt;
    }
    if (is_host) {
        Step preprocessor = step;
        std::ranges::replace(preprocessor.words, "-c", "-E");
        preprocessor.remove("-fsyntax-only", false);
        preprocessor.words.insert(preprocessor.words.begin() + 1, "-fdirectives-only");
        preprocessor.set("-o", job.step.input());
        if (const ProcessResult run = build.run(preprocessor, log, canceller);
            run.exit_code != 0 || !run.output.empty()) {
            return std::nullopt;
        }
    }
    for (const std::string& tool :
         is_host&& build.compiler ? build.compiler->programs : Words{build.program(step), build.plan.libdevice()}) {
        job.tools += build.identity_of(tool);
    }
    for (const std::string& file : job.step.temporary_files()) {
        const bool is_input = file == job.step.input() || file == job.step.value("--module_id_file_name");
        job.files.push_back(is_input ? read_file(build.path(file)) : "");
    }
    return is_host && std::ranges::any_of(job.files, assembly_reads_files) ? std::nullopt
                                                                           : std::optional(std::move(job));
}

/// What the worker answered, as `work_on` describes it.
cache::Fields send(const Build& build, const std::string& job, const std::string& stem, exec::JobLog& log,
                   const Canceller* canceller) {
    Environment environment = build.plan.environment;
    if (!search_program("distcc", environment).found) {
        return {"failed", "distcc is not on PATH"};
    }
    environment.try_emplace("DISTCC_IO_TIMEOUT", "900");
    for (const auto& [name, value] : {std::pair<const char*, std::string>{"DISTCC_HOSTS", build.team->workers},
                                      {"DISTCC_FALLBACK", "0"},
                                      {"DISTCC_SKIP_LOCAL_RETRY", "1"}}) {
        environment[name] = value;
    }
    write_file(stem + ".ii", job);
    const ProcessResult run =
        run_process({"distcc", "cukiln-worker", "-c", stem + ".ii", "-o", stem + ".o"}, environment, canceller);
    log.cpu_seconds += run.cpu_seconds;
    const std::optional<cache::Fields> result =
        run.exit_code == 0 ? cache::decode_entry({}, try_read_file(stem + ".o").value_or("")) : std::nullopt;
    if (run.signal != 0) {  // It was cancelled here, which is no fault of the worker's.
        return {"failed", ""};
    }
    const std::string_view errors = run.output.err;
    const std::string_view first = errors.substr(0, errors.find('\n'));
    return result && result->size() >= 2
               ? *result
               : cache::Fields{"failed",
                               first.empty()
                                   ? "it stopped in the middle of a job"
                                   : std::string(first.substr(first.contains(": ") ? first.find(": ") + 2 : 0))};
}

}  // namespace

std::optional<ProcessResult> run_on_worker(const Build& build, const Step& step, exec::JobLog& log,
                                           const Canceller* canceller) {
    if (build.team == nullptr || build.team->workers.empty() || build.invocation.uses_clang()) {
        return std::nullopt;
    }
    // With one worker, a fault means that there is none. Among several, distcc avoids the one that is down by itself.
    const Digest workers = Key("workers").add("hosts", build.team->workers).digest();
    const bool is_alone = split(build.team->workers, " \t\n").size() == 1;
    const std::optional<RemoteJob> job =
        is_alone && build.team->faults.is_recent(workers) ? std::nullopt : job_for(build, step, log, canceller);
    if (!job) {
        return std::nullopt;
    }
    const std::string bytes = job->serialize();
    const cache::Fields result = send(build, bytes, build.path(job->step.input()) + ".job", log, canceller);
    const Words names = job->step.temporary_files();
    constexpr std::size_t first_file = 4;
    if (result[0] != "ok" || result.size() != first_file + names.size()) {
        if (!result[1].empty()) {
            build.team->faults.report(workers, formatted("a worker failed, so its jobs run here: {}.", result[1]));
        }
        return std::nullopt;
    }
    // The host compiler quotes source lines from files that the worker does not have.
    if (step.tool == Tool::HostCompiler && !(result[1] + result[2]).empty()) {
        return std::nullopt;
    }
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (const std::string& contents = result[first_file + at]; !contents.empty() && job->files[at].empty()) {
            write_file(build.path(names[at]), writes_text(step, names[at])
                                                  ? replace_all(contents, remote_work_folder, build.work.string())
                                                  : contents);
        }
    }
    ProcessResult run{0, 0, {result[1], result[2]}};
    std::from_chars(result[3].data(), result[3].data() + result[3].size(), run.cpu_seconds);
    log.notes.push_back(
        formatted("on a worker: {} KB sent, {:.0f} ms there", (bytes.size() + 999) / 1000, run.cpu_seconds * 1e3));
    return run;
}

}  // namespace cukiln::plan
