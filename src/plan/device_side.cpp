// cicc is also the tool that warns about host code, so it has to see every project declaration once.
// Its results are therefore keyed by the small slice that shapes the GPU code, while it runs on that
// slice together with the declarations that are not yet known to be clean.

#include "plan/device_side.hpp"

#include <fmt/format.h>

#include <charconv>

#include "plan/clean_record.hpp"

namespace cukiln::plan {
namespace {

/// The number of each warning in cicc's messages; 0 for one without.
std::vector<int> warning_numbers(const Output& output) {
    std::vector<int> numbers;
    for (const std::string_view line : split(output.err, "\n")) {
        constexpr std::string_view tag = "warning #";
        if (line.starts_with(' ') || line.starts_with("Remark: The warnings can be") || contains(line, ": note #")) {
            continue;
        }
        const std::string_view rest = contains(line, tag) ? line.substr(line.find(tag) + tag.size()) : "";
        std::from_chars(rest.data(), rest.data() + rest.size(), numbers.emplace_back());
    }
    return numbers;
}

/// Whether a check of the source alone would give the same messages. Those of CUDA's own passes are numbered from 20000.
bool comes_from_parser(const Output& output) {
    return output.out.empty() && std::ranges::all_of(warning_numbers(output), [](int number) { return number > 0 && number < 20000; });
}

bool can_skip_optimiser(const Step& preprocessor) {
    const auto number = [&](std::string_view macro) {
        const std::string digits = preprocessor.value(macro);
        int value = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), value);
        return value;
    };
    return std::pair{number("-D__CUDACC_VER_MAJOR__"), number("-D__CUDACC_VER_MINOR__")} >= std::pair{12, 9};
}

Words outputs_of(const Step& step) {
    Words outputs{step.output(), step.value("--stub_file_name"), step.value("-olto")};
    std::erase(outputs, "");
    return outputs;
}

/// The step with its generated names free of nvcc's numbering.
Step prepared(const UnitContext& context, const Pass& pass) {
    Step step = staged(context.step(pass.compile), pass.compile);
    step.set("--include_file_name", context.included_name(".fatbin.c"));
    step.set("--stub_file_name", context.file(fmt::format("device{}", pass.compile), ".cudafe1.stub.c"));
    return step;
}

/// A check does not depend on which file it is part of.
Digest checker_key(const Build& build, Step step) {
    for (const std::string_view option : {"--orig_src_file_name", "--orig_src_path_name", "--include_file_name"}) {
        step.remove(option, true);
    }
    return build.key_for(step).digest();
}

void restore(const Build& build, const Words& outputs, const StageEntry& entry) {
    for (std::size_t at = 0; at < outputs.size(); ++at) {
        write_file(build.path(outputs[at]), entry.files.at(at));
    }
}

}  // namespace

std::optional<DeviceResult> compile_device(UnitContext& context, const Pass& pass, const Preprocessed& source, const std::string& module_id,
                                           exec::JobLog& log) {
    const Build& build = context.build;
    slice::Slicer& slicer = *source.slicer;
    Step step = prepared(context, pass);
    const bool is_debug = step.has("-g");
    const std::vector<slice::Index> debugged = is_debug ? slicer.project_declarations() : std::vector<slice::Index>{};
    const slice::Slice program = slicer.slice({.program = true, .checked = debugged});
    const bool has_positions = is_debug || step.has("-generate-line-info");

    const Digest key = build.key_for(step)
                           .add("libdevice", stamp_of(build.libdevice()).value_or(Stamp{}).text())
                           .add("module id", module_id)
                           .add("folder", has_positions ? fs::current_path().string() : "")
                           .add("slice", has_positions ? digest_of(slicer.text(program)) : slicer.digest(program))
                           .digest();
    std::optional<StageEntry> entry = context.fetch("cicc for " + step.value("-arch"), key, "new GPU code or options", log);

    CleanRecord record(build.store, checker_key(build, step));
    const std::vector<slice::Index> unchecked = record.find_unchecked(slicer, true, [](slice::Index) { return false; });
    const Words outputs = outputs_of(step);
    const std::string stub_path = build.path(step.value("--stub_file_name"));
    DeviceResult result;
    if (!entry || !unchecked.empty()) {
        const slice::Slice slice = slicer.slice({.program = !entry, .checked = is_debug ? debugged : unchecked});
        if (entry && !slicer.adds_device_code(slice, program) && can_skip_optimiser(context.step(pass.preprocess))) {
            step.words.insert(step.words.begin() + 1, "--device-syntax-only");
        }
        source.write(slice, false, build.path(step.input()), log);
        const std::optional<ProcessResult> run = context.run(step, log);
        if (!run) {
            return std::nullopt;
        }
        result.output = run->output;
        if (!entry) {
            entry.emplace().seconds = run->cpu_seconds;
            for (const std::string& output : outputs) {
                entry->files.push_back(read_file(build.path(output)));
            }
            if (!stub_path.empty()) {
                entry->files[1] = replace_all(entry->files[1], stub_path, fs::path(stub_path).filename().string());
            }
            if (comes_from_parser(result.output)) {
                context.store(key, *entry);
            }
        }
        if (result.output.empty()) {
            record.commit();
        }
    }
    restore(build, outputs, *entry);
    result.stub = stub_path.empty() ? "" : entry->files[1];
    return result;
}

std::optional<Output> run_back_end(UnitContext& context, const Step& step, exec::JobLog& log) {
    const Build& build = context.build;
    Words outputs{step.output(), step.value("--embedded-fatbin")};
    std::erase(outputs, "");
    Key key = build.key_for(step);
    Words inputs = step.temporary_files();
    std::erase_if(inputs, [&](const std::string& file) { return std::ranges::count(outputs, file) > 0; });
    for (const std::string& input : build.store ? inputs : Words{}) {
        key.add("input", digest_of(read_file(build.path(input))));
    }
    const std::string stage = step.tool == Tool::Assembler ? "ptxas for " + step.value("-arch") : "fatbinary";
    if (const std::optional<StageEntry> entry = context.fetch(stage, key.digest(), "new input or options", log)) {
        restore(build, outputs, *entry);
        return entry->output;
    }
    const std::optional<ProcessResult> run = context.run(step, log);
    if (!run) {
        return std::nullopt;
    }
    StageEntry entry{{}, run->output, run->cpu_seconds};
    for (const std::string& output : build.store ? outputs : Words{}) {
        entry.files.push_back(read_file(build.path(output)));
    }
    context.store(key.digest(), std::move(entry));
    return run->output;
}

bool front_end_may_repeat(const Output& device_output) {
    constexpr int never_referenced = 177;
    constexpr int set_but_never_used = 550;
    return !std::ranges::all_of(warning_numbers(device_output), [](int number) { return number == never_referenced || number == set_but_never_used; });
}

}  // namespace cukiln::plan
