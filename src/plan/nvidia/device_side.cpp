#include "plan/nvidia/device_side.hpp"

#include "slice/scanner.hpp"
#include "support/format.hpp"

namespace cukiln::plan {
namespace {

/// The number of each warning in cicc's messages; 0 for one without.
std::vector<int> warning_numbers(const Output& output) {
    std::vector<int> numbers;
    for (const std::string_view line : split(output.err, "\n")) {
        constexpr std::string_view tag = "warning #";
        if (line.starts_with(' ') || line.starts_with("Remark: The warnings can be") || line.contains(": note #")) {
            continue;
        }
        const std::string_view rest = line.contains(tag) ? line.substr(line.find(tag) + tag.size()) : "";
        numbers.push_back(leading_number(rest));
    }
    return numbers;
}

/// Whether a check of the source alone would give the same messages. Those of CUDA's own passes are numbered from
/// 20000.
bool comes_from_parser(const Output& output) {
    return output.out.empty() &&
           std::ranges::all_of(warning_numbers(output), [](int number) { return number > 0 && number < 20000; });
}

/// The parser names each local variable after its line and column.
std::string without_positions_in_names(std::string_view code) {
    constexpr std::string_view prefix = "__cuda_local_var_";
    std::string text;
    for (std::size_t at = 0; (at = code.find(prefix)) != std::string_view::npos;) {
        text += code.substr(0, at + prefix.size());
        code.remove_prefix(std::min(code.find_first_not_of("0123456789_", at + prefix.size()), code.size()));
    }
    return text += code;
}

bool can_skip_optimiser(const Plan& plan) { return plan.toolkit >= toolchain::Version{12, 9}; }

}  // namespace

// The generated names are made free of nvcc's numbering.
Step DeviceSide::compile_step() const {
    Step step = staged(context_.step(pass_.compile), pass_.compile);
    step.set("--include_file_name", context_.included_name(".fatbin.c"));
    step.set("--stub_file_name", context_.file(formatted("device{}", pass_.compile), ".cudafe1.stub.c"));
    return step;
}

Step DeviceSide::check_step(std::string_view folder_name, bool syntax_only) const {
    Step step = compile_step();
    const std::string folder = formatted("{}{}", folder_name, pass_.compile);
    for (const std::string_view option :
         {"--gen_c_file_name", "--stub_file_name", "--gen_device_file_name", "-olto", "-o"}) {
        step.set(option, context_.file(folder, fs::path(step.value(option)).extension().string().insert(0, option)));
    }
    step.set_input(context_.file(folder, ".cpp1.ii"));
    if (syntax_only && can_skip_optimiser(context_.build.plan)) {
        step.words.insert(step.words.begin() + 1, "--device-syntax-only");
    }
    return step;
}

void DeviceSide::slice(const std::string& module_id, exec::JobLog& log) {
    const Build& build = context_.build;
    slice::Slicer& slicer = *source.slicer;
    const Step step = compile_step();
    const slice::Slice program = source.program(step.has("-g"), true);
    // The stubs carry line numbers into the host's debug information.
    const bool has_positions = step.has_line_table() || build.host_options.mode >= HostMode::Positions;
    const std::string text = source.write(program, false, build.path(step.input()), log);
    source.note_places(build, text);
    // The source's path is only in the stubs' #line directives, unless positions count.
    Key key = build.key_for(has_positions ? step : step.without_file_names());
    key.add("name", context_.included_name(""));
    key.add("libdevice", build.identity_of(build.plan.libdevice()))
        .add("module id", module_id)
        .add("folder", has_positions ? fs::current_path().string() : "");
    key_ = Key(key).add("slice", has_positions ? digest_of(text) : slicer.digest(program)).digest();
    if (build.store && !has_positions && can_skip_optimiser(context_.build.plan)) {
        key_without_host_ = key.add("slice without host functions", slicer.digest_without_host_code(program)).digest();
    }

    record_.emplace(build.store, build.key_for(step.without_file_names()).digest());
    const std::vector<slice::Index> unchecked =
        record_->find_unchecked(slicer, true, [&](slice::Index id) { return slicer.holds(program, id, true); });
    if (!unchecked.empty()) {
        const slice::Slice checked = slicer.slice({.checked = unchecked, .beside = &program});
        check_ = check_step("check", !slicer.adds_device_code(checked, program));
        source.write(checked, false, build.path(check_->input()), log);
    }
}

std::string DeviceSide::parsed_digest(const Step& step) const {
    Key key("parsed");
    for (const std::string_view option : {"--gen_device_file_name", "--stub_file_name"}) {
        const std::string text = try_read_file(context_.build.path(step.value(option))).value_or("");
        key.add(option, slice::digest_of_tokens(without_positions_in_names(text)));
    }
    return key.digest().hex();
}

// The entry is that of the last real run, with its parsed digest as one more file.
std::optional<StageEntry> DeviceSide::fetch_after_host_edit(exec::JobLog& log) {
    std::optional<StageEntry> entry = key_without_host_ ? context_.peek(*key_without_host_, Reach::Here) : std::nullopt;
    if (!entry || entry->files.empty()) {
        return std::nullopt;
    }
    Step step = check_step("parse", true);
    step.set_input(compile_step().input());
    const std::optional<ProcessResult> run = context_.run(step, log);
    if (!run || parsed_digest(step) != entry->files.back() || !comes_from_parser(run->output)) {
        return std::nullopt;
    }
    entry->files.pop_back();
    entry->output = run->output;
    context_.store(key_, *entry);
    return entry;
}

void DeviceSide::compile(exec::JobLog& log) {
    const Step step = compile_step();
    const std::string stub_path = context_.build.path(step.value("--stub_file_name"));
    Words outputs{step.output(), step.value("-olto"), step.value("--stub_file_name")};
    std::erase(outputs, "");
    std::optional<StageEntry> entry = context_.peek(key_);
    output_is_old_ = entry && !entry->output.empty();
    entry = entry ? std::move(entry) : fetch_after_host_edit(log);
    context_.count("cicc for " + step.value("-arch"), entry, "new GPU code or options", log);
    if (entry) {
        context_.restore(outputs, *entry);
    } else if (const std::optional<ProcessResult> run = context_.run(step, log)) {
        entry = context_.collect(outputs, *run);
        if (!stub_path.empty()) {
            entry->files.back() = replace_all(entry->files.back(), stub_path, fs::path(stub_path).filename().string());
        }
        if (comes_from_parser(run->output)) {
            context_.store(key_, *entry);
            if (key_without_host_ && step.has("--gen_device_file_name")) {
                StageEntry with_digest = *entry;
                with_digest.files.push_back(parsed_digest(step));
                context_.store(*key_without_host_, std::move(with_digest), Reach::Here);
            }
        }
    } else {
        return;
    }
    output = entry->output;
    stubs = stub_path.empty() ? "" : entry->files.back();
}

void DeviceSide::check(exec::JobLog& log) {
    if (check_) {
        check_output_ = context_.run(*check_, log).value_or(ProcessResult{}).output;
    }
}

// One run over all of the project's code gives the messages in nvcc's order, and at today's lines.
void DeviceSide::finish(exec::JobLog& log) {
    if (output_is_old_ || !check_output_.empty() || output.err.contains(slice::stub_body)) {
        const Step step = check_step("check", comes_from_parser(output) && comes_from_parser(check_output_));
        source.write(source.whole(), false, context_.build.path(step.input()), log);
        output = context_.run(step, log).value_or(ProcessResult{}).output;
    }
    if (record_ && !context_.gave_up()) {
        record_->commit(output);
    }
    source.release();
}

bool DeviceSide::front_end_may_repeat() const {
    constexpr int never_referenced = 177;
    constexpr int set_but_never_used = 550;
    return !std::ranges::all_of(warning_numbers(output),
                                [](int number) { return number == never_referenced || number == set_but_never_used; });
}

}  // namespace cukiln::plan
