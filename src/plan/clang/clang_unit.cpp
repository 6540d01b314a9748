#include "plan/clang/clang_unit.hpp"

#include "support/format.hpp"

namespace cukiln::plan {
namespace {

using exec::JobId;
using exec::JobLog;

/// Less the count at the end, which names the pass.
std::string without_count(const std::string& messages) {
    const std::size_t count = messages.rfind(" generated when compiling for ");
    return count == std::string::npos ? messages : messages.substr(0, messages.rfind('\n', count) + 1);
}

}  // namespace

ClangUnit::ClangUnit(const Build& build, const Unit& unit, std::vector<StepResult>& results)
    : UnitJobs(build, unit, results) {
    if (unit.host) {
        sides_.push_back({{unit.host->pass.preprocess, unit.host->compile}, "the host"});
    }
    for (const Pass& pass : unit.device_passes) {
        sides_.push_back({pass, context_.step(pass.compile).value("--offload-arch")});
    }
    for (Side& side : sides_) {
        sources_[side.pass.preprocess] = &side.source;
    }
}

void ClangUnit::add_engine_jobs(exec::Graph& graph, const StepNeeds& step_needs) {
    std::map<StepId, JobId> job_of;
    const auto add_compile = [&](Side& side, std::vector<JobId> needs) {
        needs.push_back(job_of.at(side.pass.preprocess));
        job_of[side.pass.compile] = add(graph, "clang for " + side.name, side.pass.compile, std::move(needs),
                                        [this, &side](JobLog& log) { compile(side, log); });
    };
    for (Side& side : sides_) {
        job_of[side.pass.preprocess] = add(graph, "preprocess and slice for " + side.name, side.pass.preprocess, {},
                                           [this, &side](JobLog& log) { slice(side, log); });
    }
    const std::optional<HostSteps>& host = context_.unit.host;
    std::for_each(sides_.begin() + (host ? 1 : 0), sides_.end(), [&](Side& side) { add_compile(side, {}); });
    add_back_end(graph, step_needs, job_of);
    if (host) {
        add_compile(sides_[0], {job_of.at(host->packer)});
    }
    add(graph, "check unused code", std::nullopt, {job_of.at(sides_[0].pass.preprocess)},
        [this](JobLog& log) { check_spoke_ = check_ && !parse(sides_[0], *check_, log).empty(); });
}

// It leaves out what differs from file to file without changing how preprocessed text compiles.
Digest ClangUnit::tools_key(const Side& side) const {
    const Build& build = context_.build;
    Step step = context_.step(side.pass.compile);
    step.words.erase(std::ranges::find(step.words, "-remap-file"), step.words.end());
    std::erase_if(step.words, [](const std::string& word) { return starts_with_any(word, {"-I", "-cuid="}); });
    return build.key_for(step)
        .add("compiler", build.compiler_identity())
        .add("libdevice", build.identity_of(build.plan.libdevice()))
        .add("variable", value_of(build.plan.environment, "CCC_OVERRIDE_OPTIONS"))
        .digest();
}

bool ClangUnit::writes_in_place(const Side& side) const {
    return context_.step(side.pass.compile).tool == Tool::HostCompiler &&
           context_.build.host_options.mode >= HostMode::SideEffects;
}

void ClangUnit::slice(Side& side, JobLog& log) {
    const Build& build = context_.build;
    if (!preprocess(context_, side.pass, side.source, log)) {
        return;
    }
    results_[side.pass.preprocess].output = side.source.output;
    const Step& step = context_.step(side.pass.compile);
    slice::Slicer& slicer = *side.source.slicer;
    const bool has_positions = step.has_line_table() || build.host_options.mode >= HostMode::Positions;
    const slice::Slice program = side.source.program(step.has("-g"), true);
    const std::string text =
        side.source.write(program, false, build.path(context_.step(side.pass.preprocess).output()), log);
    side.source.note_included_files(text);
    side.source.note_places(build,
                            text + "\n" + fs::absolute(context_.unit.source).string());  // Clang names things after it.
    const Digest tools = tools_key(side);
    side.slice_key = Key("clang slice")
                         .add("tools", tools)
                         .add("source", context_.unit.source)
                         .add("unit", step.value("-cuid"))
                         .add("folder", has_positions ? fs::current_path().string() : "")
                         .add("slice", has_positions ? digest_of(text) : slicer.digest(program))
                         .digest();
    if (&side == &sides_[0]) {
        record_.emplace(build.compiler ? build.store : std::nullopt, tools);
        const std::vector<slice::Index> unchecked =
            record_->find_unchecked(slicer, true, [&](slice::Index id) { return slicer.holds(program, id, true); });
        if (!unchecked.empty()) {
            check_ = slicer.slice({.checked = unchecked});
        }
    }
}

void ClangUnit::compile(Side& side, JobLog& log) {
    const Build& build = context_.build;
    const Step& planned = context_.step(side.pass.compile);
    const Step step = writes_in_place(side) ? planned : staged(planned, side.pass.compile);
    Key key("clang output");
    key.add("slice", side.slice_key);
    if (step.tool == Tool::HostCompiler && context_.unit.host) {
        key.add("fatbin", digest_of(read_file(build.path(context_.step(context_.unit.host->packer).output()))));
    }
    const bool is_cacheable =
        build.compiler && !side.source.includes_files && build.host_options.mode < HostMode::SideEffects;
    std::optional<StageEntry> entry =
        is_cacheable ? context_.fetch("clang for " + side.name, key.digest(), "new code or options", log)
                     : std::nullopt;
    if (entry) {
        context_.restore({step.output()}, *entry);
        side.spoke = !entry->output.empty();
    } else if (const std::optional<ProcessResult> run = context_.run(step, log)) {
        side.spoke = !run->output.empty();
        if (is_cacheable) {
            context_.store(key.digest(), context_.collect({step.output()}, *run));
        }
    }
}

Output ClangUnit::parse(const Side& side, const slice::Slice& slice, JobLog& log) {
    Step step = context_.step(side.pass.compile);
    const std::string text = context_.file(formatted("check{}", side.pass.compile), ".cui");
    for (std::string& word : step.words) {
        word = replace_all(word, context_.step(side.pass.preprocess).output(), text);
    }
    step.remove("-o", true);
    step.words.emplace_back("-fsyntax-only");
    side.source.write(slice, false, context_.build.path(text), log);
    return context_.run(step, log).value_or(ProcessResult{}).output;
}

// A slice alone can draw warnings that the file would not, so the messages come from a run over all of the project's
// code. Most are the same in each pass, and are shown once.
std::optional<std::string> ClangUnit::finish_engine(JobLog& log) {
    std::set<std::string> shown;
    for (const Side& side : sides_) {
        const bool checks = &side == &sides_[0];
        if (!shown.insert(results_[side.pass.preprocess].output.err).second) {
            results_[side.pass.preprocess].output = {};
        }
        Output output;
        if (side.spoke || (checks && check_spoke_)) {
            output = parse(side, side.source.whole(), log);
        }
        if (checks && record_ && !context_.gave_up()) {
            record_->commit(output);
        }
        output.err = without_count(output.err);
        if (shown.insert(output.err).second) {
            results_[side.pass.compile].output = std::move(output);
        }
    }
    const StepId id = sides_[0].pass.compile;
    if (!context_.unit.host || writes_in_place(sides_[0]) || context_.gave_up()) {
        return std::nullopt;
    }
    return read_file(context_.build.path(staged(context_.step(id), id).output()));
}

}  // namespace cukiln::plan
