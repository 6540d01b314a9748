#include "plan/nvidia/host_side.hpp"

#include <charconv>

#include "plan/back_end/back_end.hpp"
#include "plan/back_end/stubs.hpp"
#include "plan/reuse/lookups.hpp"
#include "slice/scanner.hpp"
#include "support/elf.hpp"
#include "support/format.hpp"

namespace cukiln::plan {
namespace {

using slice::Index;

/// The size of a fatbin's header, which is all that fatbinary writes when it is given no image.
constexpr std::size_t empty_fatbin_size = 16;

/// A check has no launch stubs, so it finds each kernel that is private to the file undefined.
bool is_only_about_missing_stubs(const Output& output) {
    return output.out.empty() && std::ranges::all_of(split(output.err, "\n"), [](std::string_view line) {
               return line.starts_with(' ') || line.contains("used but never defined");
           });
}

/// cudafe++ leaves the bodies of device functions in its output, under `#if 0`.
std::string without_device_bodies(std::string_view code) {
    std::string rest;
    int depth = 0;
    std::size_t kept_from = 0;
    for (std::size_t at = slice::skip_blanks(code, 0); at < code.size();) {
        const slice::Lexeme lexeme = slice::scan(code, at);
        const std::string_view directive =
            lexeme.kind == slice::Kind::Pragma ? trim(code.substr(at, lexeme.end - at)) : "";
        if (depth == 0 && directive == "#if 0") {
            rest += code.substr(kept_from, at - kept_from);
            kept_from = at;
            depth = 1;
        } else if (depth == 1 && directive.starts_with("#el")) {
            depth = 0;
        } else if (depth > 0 && (directive.starts_with("#if") || directive == "#endif")) {
            depth += directive == "#endif" ? -1 : 1;
            kept_from = depth == 0 ? lexeme.end : kept_from;
        }
        at = slice::skip_blanks(code, lexeme.end);
    }
    return rest += code.substr(kept_from);
}

}  // namespace

Words generated_code_headers(const toolchain::HostCompiler& compiler) {
    Words paths;
    for (const std::string_view header :
         {"crt/host_runtime.h", "crt/math_functions.h", "crt/math_functions.hpp", "fatbinary_section.h"}) {
        for (const std::string& folder : compiler.folders) {
            if (std::string path = formatted("{}/{}", folder, header); stamp_of(path)) {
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
    compile.words[0] = compile.program_name();
    while (compile.has("-isystem")) {
        compile.remove("-isystem", true);
    }
    std::erase_if(compile.words,
                  [](const std::string& word) { return starts_with_any(word, {"-D__CUDA_ARCH", "-I"}); });
    Key key = context_.build.key_for(front_end_step(program_).without_file_names());
    key.add("compile", compile.stable_words()).add("compiler", context_.build.compiler_identity());
    for (const std::string_view variable : {"CCC_OVERRIDE_OPTIONS", "GCC_COMPARE_DEBUG"}) {
        key.add(variable, value_of(context_.build.plan.environment, variable));
    }
    for (const std::string& header : compiler ? generated_code_headers(*compiler) : Words{}) {
        key.add("header", context_.build.identity_of(header));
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
    const slice::Slice program = source_.program(has_positions, false, passes_differ);
    is_whole_ =
        std::ranges::all_of(slicer.project_declarations(), [&](Index id) { return slicer.holds(program, id, true); });
    write(program_, program, log);

    const std::string text = slicer.text(program);
    source_.note_included_files(text);
    source_.note_places(build, text);
    is_cacheable_ = build.compiler && attaches_fatbin() && !source_.includes_files;
    const Digest tools = tools_key();
    positions_ = slicer.digest_of_project_layout(program);
    slice_key_ = Key("host slice")
                     .add("tools", tools)
                     .add("module id", module_id)
                     .add("folder", has_positions ? fs::current_path().string() : "")
                     .add("slice", has_positions ? digest_of(text) : slicer.digest(program))
                     .digest();

    if (build.store && is_cacheable_ && !has_positions && !program.uses_positions &&
        slicer.adds_device_code(program, {})) {
        key_of_generated_.emplace("generated host code")
            .add("tools", tools)
            .add("name", context_.included_name(""))
            .add("math", program.uses_host_math ? "yes" : "no");
        for (const InputFile& file : source_.inputs.files) {
            key_of_generated_->add("system header", file.is_system ? file.path : "");
        }
    }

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
        if (&track == &program_ && key_of_generated_) {
            key_of_generated_->add("code", slice::digest_of_tokens(without_device_bodies(*code)));
        }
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
        compiler_check_output_ = run && !is_only_about_missing_stubs(run->output) ? run->output : Output{};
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
        const std::string text = messages.err.contains(file.path) ? try_read_file(file.path).value_or("") : "";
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

Digest HostSide::object_key(const Digest& code, const std::string& stub) const {
    const bool is_plain = context_.build.host_options.mode == HostMode::Plain;
    return Key("host object")
        .add("code", code)
        .add("stub", is_plain ? slice::digest_of_tokens(stub) : digest_of(stub))
        .add("fatbin", context_.step(steps_.packer).has("--device-c") ? "relocatable" : "whole")
        .digest();
}

// An edit to a device body that the slice has to keep changes the slice, but seldom what cudafe++ makes of it.
std::optional<StageEntry> HostSide::fetch_object(const std::string& stub, exec::JobLog& log) {
    const auto peek = [&](const Digest& code, Reach reach) {
        std::optional<StageEntry> entry = context_.peek(object_key(code, stub), reach);
        const bool is_stale =
            entry && !entry->output.empty() && entry->files.at(1) != messages_key(stub, entry->output);
        return is_stale ? std::nullopt : entry;
    };
    std::optional<StageEntry> entry = peek(slice_key_, Reach::Team);
    if (!entry && key_of_generated_ && !program_.translated) {
        run_front_end(program_, log);
    }
    if (!entry && key_of_generated_ && program_.translated) {
        entry = peek(key_of_generated_->digest(), Reach::Here);
        if (entry) {
            store_object(stub, *entry);
        }
    }
    return entry;
}

void HostSide::store_object(const std::string& stub, const StageEntry& entry) const {
    if (program_.front_end_output.empty()) {
        context_.store(object_key(slice_key_, stub), entry);
        context_.store(slice_key_, {}, Reach::Here);
    }
}

void HostSide::compile(const std::string& stub, exec::JobLog& log) {
    const Build& build = context_.build;
    if (is_cacheable_) {
        std::optional<StageEntry> entry = fetch_object(stub, log);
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
    if (!program_.translated && (context_.gave_up() || !run_front_end(program_, log))) {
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
    if (is_cacheable_) {
        const StageEntry entry{
            {object_, messages_key(stub, compiler_output)}, compiler_output, front_end_seconds_ + log.cpu_seconds};
        store_object(stub, entry);
        if (key_of_generated_) {
            context_.store(object_key(key_of_generated_->digest(), stub), entry, Reach::Here);
        }
    }
}

// When a partial run has something to say, one run over all of the project's code says it in nvcc's order.
void HostSide::finish(const std::string& stub, bool may_repeat_device_warnings, exec::JobLog& log) {
    Output heard = program_.front_end_output;
    heard += check_.front_end_output;
    if (is_whole_ && program_.translated) {
        front_end_output = heard;
    } else if (Track whole{"whole"}; !heard.empty() || !compiler_check_output_.empty() || may_repeat_device_warnings) {
        write(whole, source_.whole(), log);
        if (!run_front_end(whole, log)) {
            return;
        }
        front_end_output = whole.front_end_output;
        if (!compiler_check_output_.empty()) {
            compiler_output = run_compiler(whole, stub, false, log).value_or(ProcessResult{}).output;
        }
    }
    if (record_ && !context_.gave_up()) {
        record_->commit((heard += compiler_check_output_) += compiler_output);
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
