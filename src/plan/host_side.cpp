#include "plan/host_side.hpp"

#include <fmt/format.h>

#include <charconv>

#include "plan/back_end.hpp"
#include "plan/lookups.hpp"
#include "plan/stubs.hpp"
#include "slice/scanner.hpp"
#include "support/elf.hpp"

namespace cukiln::plan {
namespace {

using slice::Index;

/// The size of a fatbin's header, which is all that fatbinary writes when it is given no image.
constexpr std::size_t empty_fatbin_size = 16;

/// A check has no launch stubs, so it finds each kernel that is private to the file undefined.
bool is_only_about_missing_stubs(const Output& output) {
    return output.out.empty() && std::ranges::all_of(split(output.err, "\n"), [](std::string_view line) {
               return line.starts_with(' ') || contains(line, "used but never defined");
           });
}

}  // namespace

Words generated_code_headers(const toolchain::HostCompiler& compiler) {
    Words paths;
    for (const std::string_view header :
         {"crt/host_runtime.h", "crt/math_functions.h", "crt/math_functions.hpp", "fatbinary_section.h"}) {
        for (const std::string& folder : compiler.folders) {
            if (std::string path = fmt::format("{}/{}", folder, header); stamp_of(path)) {
                paths.push_back(std::move(path));
            }
        }
    }
    return paths;
}

HostSide::HostSide(UnitContext& context, const HostSteps& steps, Preprocessed& source)
    : context_(context), steps_(steps), source_(source) {}

Step HostSide::front_end_step(const Track& track) const {
    Step step = context_.step(steps_.pass.compile);
    step.set("--gen_c_file_name", context_.file(track.subfolder, ".cudafe1.cpp"));
    step.set("--stub_file_name", context_.included_name(".cudafe1.stub.c"));
    step.set_input(context_.file(track.subfolder, ".cpp4.ii"));
    return step;
}

Step HostSide::packer_step() const {
    Step step = context_.step(steps_.packer);
    if (attaches_fatbin()) {
        step.remove("--embedded-fatbin", true);
        step.remove("--create", true);
        step.words.push_back("--create=" + context_.file("host", ".fatbin"));
    } else {
        step.set("--embedded-fatbin", context_.file("host", ".fatbin.c"));
    }
    return step;
}

// It leaves out what differs from file to file without changing how preprocessed text compiles.
Digest HostSide::tools_key() const {
    const std::optional<toolchain::HostCompiler>& compiler = context_.build.compiler;
    Step compile = context_.step(steps_.compile);
    compile.remove("-o", true);
    std::erase_if(compile.words,
                  [](const std::string& word) { return starts_with_any(word, {"-D__CUDA_ARCH", "-I"}); });
    Key key = context_.build.key_for(front_end_step(program_).without_file_names());
    key.add("compile", compile.stable_words()).add("compiler", compiler ? compiler->identity : Digest{});
    for (const std::string_view variable : {"CCC_OVERRIDE_OPTIONS", "GCC_COMPARE_DEBUG"}) {
        key.add(variable, value_of(context_.build.plan.environment, variable));
    }
    for (const std::string& header : compiler ? generated_code_headers(*compiler) : Words{}) {
        key.add("header", stamp_of(header).value_or(Stamp{}).text());
    }
    return key.digest();
}

void HostSide::write(Track& track, const slice::Slice& slice, exec::JobLog& log) {
    track.uses_host_math = slice.uses_host_math;
    source_.write(slice, context_.build.host_options.mode == HostMode::Plain,
                  context_.build.path(front_end_step(track).input()), log);
}

void HostSide::slice(const std::string& module_id, bool passes_differ, exec::JobLog& log) {
    const Build& build = context_.build;
    slice::Slicer& slicer = *source_.slicer;
    const bool has_positions = build.host_options.mode >= HostMode::Positions;
    const slice::Slice program = source_.program(has_positions, false);
    write(program_, program, log);

    const std::string text = slicer.text(program);
    source_.note_included_files(text);
    is_cacheable_ = build.compiler && attaches_fatbin() && !source_.includes_files;
    const Digest tools = tools_key();
    positions_ = slicer.digest_of_project_layout(program);
    slice_key_ = Key("host slice")
                     .add("tools", tools)
                     .add("module id", module_id)
                     .add("slice", has_positions ? digest_of(text) : slicer.digest(program))
                     .digest();

    record_.emplace(build.compiler && attaches_fatbin() ? build.store : std::nullopt, tools);
    const std::vector<Index> unchecked = record_->find_unchecked(
        slicer, passes_differ, [&](Index id) { return slicer.holds(program, id, passes_differ); });
    checks_front_end_ = !unchecked.empty();
    checks_compiler_ = std::ranges::any_of(unchecked, [&](Index id) { return !slicer.holds(program, id, false); });
    if (checks_front_end_) {
        write(check_, slicer.slice({.checked = unchecked, .all_bodies = passes_differ}), log);
    }
}

bool HostSide::run_front_end(Track& track, exec::JobLog& log) {
    const std::optional<ProcessResult> run = context_.run(front_end_step(track), log);
    if (!run) {
        return false;
    }
    track.front_end_output = run->output;
    const std::string path = context_.build.path(context_.file(track.subfolder, ".cudafe1.cpp"));
    const std::optional<std::string> code = source_.slicer->reveal(read_file(path));
    if (code) {
        write_file(path, *code);
    } else {
        context_.give_up("cudafe++ changed a placeholder");
    }
    return track.translated = code.has_value();
}

std::optional<ProcessResult> HostSide::run_compiler(const Track& track, const std::string& stub, bool syntax_only,
                                                    exec::JobLog& log) {
    const Build& build = context_.build;
    write_file(build.path(context_.file(track.subfolder, ".cudafe1.stub.c")),
               build.host_options.mode == HostMode::Plain ? made_cheap(stub) : stub);
    const bool is_output = &track == &program_ && !attaches_fatbin();
    if (!syntax_only && !is_output) {
        Step packer = context_.step(steps_.packer);
        std::erase_if(packer.words,
                      [](const std::string& word) { return starts_with_any(word, {"--image", "--create"}); });
        packer.set("--embedded-fatbin", context_.file(track.subfolder, ".fatbin.c"));
        if (!context_.run(packer, log)) {
            return std::nullopt;
        }
    }
    Step step = context_.step(steps_.compile);
    step.set_input(context_.file(track.subfolder, ".cudafe1.cpp"));
    if (!is_output) {
        step.set("-o", context_.file(track.subfolder, ".o"));
    }
    if (!track.uses_host_math) {
        step.words.emplace_back("-D__MATH_FUNCTIONS_H__");  // The header's guard.
    }
    if (syntax_only) {
        step.words.emplace_back("-fsyntax-only");
    }
    return context_.run(step, log);
}

// A slice that was compiled before will most likely meet the same stubs again, and then needs no translation.
void HostSide::translate(exec::JobLog& log) {
    const std::optional<cache::Store>& store = context_.build.store;
    if (!store || !is_cacheable_ || !store->get(slice_key_)) {
        run_front_end(program_, log);
        front_end_seconds_ = log.cpu_seconds;
    }
}

void HostSide::check(exec::JobLog& log) {
    if (checks_front_end_ && run_front_end(check_, log) && checks_compiler_) {
        const std::optional<ProcessResult> run = run_compiler(check_, no_stubs(), true, log);
        compiler_check_spoke_ = run && !is_only_about_missing_stubs(run->output);
    }
}

// Messages name positions and quote source lines, both of which the object's key leaves out.
std::string HostSide::messages_key(const std::string& stub, const Output& messages) const {
    std::set<std::size_t> numbers;
    for (const std::string_view word : split(messages.err, ":| \n()")) {
        if (std::size_t number = 0; std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc{}) {
            numbers.insert(number);
        }
    }
    Key key("messages");
    key.add("positions", positions_).add("stub", stub);
    key.add("language", compiler_variables(context_.build.plan.environment, false));
    for (const InputFile& file : source_.inputs.files) {
        const std::string text = contains(messages.err, file.path) ? try_read_file(file.path).value_or("") : "";
        std::size_t number = 0;
        for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
            end = std::min(text.find('\n', at), text.size());
            if (numbers.contains(++number)) {
                key.add("line", std::string_view(text).substr(at, end - at));
            }
        }
    }
    return key.digest().hex();
}

void HostSide::compile(const std::string& stub, exec::JobLog& log) {
    const Build& build = context_.build;
    const Digest key =
        Key("host object")
            .add("slice", slice_key_)
            .add("stub", build.host_options.mode == HostMode::Plain ? slice::digest_of_tokens(stub) : digest_of(stub))
            .add("fatbin", context_.step(steps_.packer).has("--device-c") ? "relocatable" : "whole")
            .digest();
    if (is_cacheable_) {
        std::optional<StageEntry> entry = context_.peek(key);
        if (entry && !entry->output.empty() && entry->files.at(1) != messages_key(stub, entry->output)) {
            entry.reset();
        }
        context_.count("host compile", entry, "new host code or options", log);
        if (entry) {
            object_ = std::move(entry->files.at(0));
            compiler_output = entry->output;
            return;
        }
    } else if (build.store) {
        build.tally.look_up(context_.unit.source, "host compile",
                            source_.includes_files ? "inline assembly reads a file"
                            : attaches_fatbin()    ? "unknown host compiler"
                                                   : build.host_options.cause);
    }
    if (!program_.translated && !run_front_end(program_, log)) {
        return;
    }
    const std::optional<ProcessResult> run = run_compiler(program_, stub, false, log);
    if (!run) {
        return;
    }
    compiler_output = run->output;
    if (attaches_fatbin()) {
        // A sanitiser records the source's path, which has the temporary folder's random name in it.
        const std::string folder = build.work.filename().string();
        object_ =
            replace_all(read_file(build.path(context_.file("host", ".o"))), folder, std::string(folder.size(), '_'));
    }
    if (is_cacheable_ && program_.front_end_output.empty()) {
        context_.store(
            key,
            {{object_, messages_key(stub, compiler_output)}, compiler_output, front_end_seconds_ + log.cpu_seconds});
        context_.store(slice_key_, {});
    }
}

// When a partial run has something to say, one run over all of the project's code says it in nvcc's order.
void HostSide::finish(const std::string& stub, bool may_repeat_device_warnings, exec::JobLog& log) {
    const bool front_end_spoke = !program_.front_end_output.empty() || !check_.front_end_output.empty();
    if (record_ && !front_end_spoke && !compiler_check_spoke_ && compiler_output.empty()) {
        record_->commit();
    }
    if (!front_end_spoke && !compiler_check_spoke_ && !may_repeat_device_warnings) {
        return;
    }
    Track whole{"whole"};
    write(whole, source_.slicer->slice({.program = true, .checked = source_.slicer->project_declarations()}), log);
    if (!run_front_end(whole, log)) {
        return;
    }
    front_end_output = whole.front_end_output;
    if (compiler_check_spoke_) {
        compiler_output = run_compiler(whole, stub, false, log).value_or(ProcessResult{}).output;
    }
}

std::optional<std::string> HostSide::object() const {
    const std::string fatbin = in_whole_words(read_file(context_.build.path(packer_step().output())));
    std::string whole = object_;
    return elf::replace_section(whole, {".nv_fatbin", "__nv_relfatbin"}, empty_fatbin_size, fatbin)
               ? std::optional(std::move(whole))
               : std::nullopt;
}

}  // namespace cukiln::plan
