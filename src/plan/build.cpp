#include "plan/build.hpp"

#include "plan/command/escape.hpp"
#include "plan/command/inputs.hpp"
#include "plan/tool_memory.hpp"
#include "support/build_id.hpp"
#include "support/error.hpp"

namespace cukiln::plan {

void Tally::count(const std::string& counter, std::int64_t amount) {
    const std::lock_guard lock(mutex_);
    counters_[counter] += amount;
}

void Tally::explain(std::string line) {
    const std::lock_guard lock(mutex_);
    explanations_.push_back(std::move(line));
}

void Tally::look_up(std::string_view source, std::string_view stage, std::string_view miss_reason,
                    double seconds_saved) {
    const std::string_view kind = stage.substr(0, stage.find(" for "));
    count(miss_reason.empty() ? formatted("hit/{}", kind) : formatted("miss/{}/{}", kind, miss_reason));
    count("saved ms", static_cast<std::int64_t>(seconds_saved * 1e3));
    explain(formatted("{}: {}: {}{}", source, stage, miss_reason.empty() ? "reused" : "rebuilt: ", miss_reason));
}

Step staged(const Step& step, StepId id) {
    Step moved = step;
    if (const std::string output = step.output(); !output.empty() && !is_temporary(output)) {
        moved.set(step.tool == Tool::Packer ? "--create" : "-o",
                  formatted("{}/output{}{}", work_folder, id, escape_path(fs::path(output).extension().string())));
    }
    return moved;
}

ProcessResult Build::run(const Step& step, exec::JobLog& log, const Canceller* canceller) const {
    Words words;
    for (const std::string& word : step.words) {
        words.push_back(path(word));
    }
    if (step.tool == Tool::HostCompiler && host_options.mode >= HostMode::Positions) {
        words.push_back(formatted("-fdebug-prefix-map={}=cukiln", work.string()));
    }
    ProcessResult result = run_tool(step.tool, words, plan.environment, canceller);
    log.cpu_seconds += result.cpu_seconds;
    const bool has_follow_up = result.exit_code == 0 && plan.follow_up && !step.output().empty();
    if (const Words next = has_follow_up ? plan.follow_up(step, path(step.output())) : Words{}; !next.empty()) {
        Output messages = std::move(result.output);
        result = run_tool(Tool::Other, next, plan.environment, canceller);
        result.output = messages += result.output;
        log.cpu_seconds += result.cpu_seconds;
    }
    if (result.signal != 0) {
        result.output.err += formatted("cukiln: error: {} died of signal {}.\n", step.program_name(), result.signal);
    }
    return result;
}

StepResult Build::perform(StepId id, exec::JobLog& log) const {
    const Step& step = plan.steps[id];
    const std::string output = step.output();
    if (step.tool == Tool::Dependencies) {
        Inputs inputs;
        for (const StepId preprocessor : preprocessors_for(plan, id)) {
            // With -fatbin and its kin, nvcc also preprocesses a host side that nothing compiles or waits for.
            const std::string text = plan.steps[preprocessor].output();
            if (std::ranges::any_of(plan.steps,
                                    [&](const Step& other) { return other.output() != text && other.has(text); }) ||
                !plan.steps[preprocessor].has("-D__CUDACC__")) {
                inputs.add(find_inputs(read_file(path(text))));
            }
        }
        replace_file(output, dependency_rule(inputs, invocation));
        return {};
    }
    // Side files take their names from the output, so it has to be written where it belongs.
    const bool in_place =
        host_options.mode >= HostMode::SideEffects && (step.tool == Tool::HostCompiler || step.tool == Tool::Other);
    const Step moved = in_place ? step : staged(step, id);
    const std::optional<Stamp> before = stamp_of(output);
    ProcessResult result = run(moved, log);
    if (result.exit_code == 0 && moved.output() != output) {
        replace_with_copy(output, path(moved.output()));
    } else if (result.exit_code != 0 && in_place && stamp_of(output) != before && fs::is_regular_file(output)) {
        fs::remove(output);
    }
    return {std::move(result.output), result.exit_code};
}

Words Build::named_files(const Step& step) {
    Words files;
    if (step.tool == Tool::Preprocessor || step.tool == Tool::HostCompiler || step.tool == Tool::Dependencies) {
        return files;
    }
    const Words own{step.words[0],
                    step.value("--orig_src_file_name"),
                    step.value("--orig_src_path_name"),
                    step.value("--ident"),
                    step.output(),
                    step.input()};
    for (const std::string& word : step.has("-nocudalib") ? Words{} : step.words) {
        const std::string name = word.substr(word.find_last_of("=@") + 1);
        if (std::error_code ignored; !std::ranges::contains(own, word) && !std::ranges::contains(own, name) &&
                                     fs::is_regular_file(name, ignored)) {
            files.push_back(name);
        }
    }
    return files;
}

std::string Build::identity_of(const std::string& path) const {
    return team != nullptr ? content_identity(path, store) : stamp_of(path).value_or(Stamp{}).text();
}

Digest Build::compiler_identity() const {
    Key key("host compiler");
    for (const std::string& program : compiler ? compiler->programs : Words{}) {
        key.add("program", identity_of(program));
    }
    return key.add("description", compiler ? compiler->description : Digest{}).digest();
}

Key Build::key_for(const Step& step) const {
    Key key("stage");
    Words words = step.stable_words();
    words[0] = step.program_name();
    key.add("cukiln", build_id()).add("program", identity_of(program(step))).add("word", words);
    for (const std::string& file : named_files(step)) {
        key.add("file", digest_of(read_file(file)));
    }
    return key;
}

}  // namespace cukiln::plan
