#include "plan/preprocess.hpp"

#include <fmt/format.h>

#include "plan/lookups.hpp"
#include "plan/preamble.hpp"
#include "plan/shell_words.hpp"

namespace cukiln::plan {
namespace {

/// Tells the toolkit's headers by their folder, under whichever name the command line reaches it.
class ToolkitFiles {
public:
    explicit ToolkitFiles(const Environment& environment) {
        const std::string text = value_of(environment, "INCLUDES") + " " + value_of(environment, "SYSTEM_INCLUDES");
        for (const std::string& folder : folders_in(text)) {
            // A distribution may put the toolkit's headers among everyone else's.
            if (folder != "/usr/include" && folder != "/usr/local/include") {
                roots_.push_back(folder + "/");
            }
        }
    }

    bool operator()(const std::string& path) {
        const auto [entry, is_new] = folders_.try_emplace(path.substr(0, path.rfind('/') + 1));
        if (is_new && !path.starts_with('<')) {
            std::error_code ignored;
            const std::string folder = fs::canonical(entry->first + ".", ignored).string() + "/";
            entry->second =
                std::ranges::any_of(roots_, [&](const std::string& root) { return folder.starts_with(root); });
        }
        return entry->second;
    }

private:
    Words roots_;
    std::map<std::string, bool> folders_;
};

}  // namespace

slice::Slice Preprocessed::program(bool whole_project, bool all_bodies) const {
    if (whole_project) {
        return slicer->slice({.program = true, .checked = slicer->project_declarations(), .all_bodies = all_bodies});
    }
    // If the rest of the main file shares more text than this with the program, one run over both is cheaper than two.
    // A header's check serves every file that includes it, so it always stays apart.
    constexpr std::size_t most_text_to_read_twice = 600'000;
    slice::Slice used = slicer->slice({.program = true});
    if (slicer->shared_size(used, used) <= most_text_to_read_twice) {
        return used;
    }
    std::vector<slice::Index> rest = slicer->main_file_declarations();
    std::erase_if(rest, [&](slice::Index id) { return slicer->holds(used, id, all_bodies); });
    const slice::Slice check = slicer->slice({.checked = rest, .all_bodies = all_bodies, .beside = &used});
    return slicer->shared_size(used, check) > most_text_to_read_twice
               ? slicer->slice({.program = true, .checked = slicer->main_file_declarations(), .all_bodies = all_bodies})
               : used;
}

void Preprocessed::note_included_files(std::string_view sliced) {
    includes_files = assembly_reads_files(sliced);
    hidden_input = includes_files ? hidden_inputs::assembly : hidden_input;
}

void Preprocessed::release() {
    slicer.reset();
    std::string().swap(text);
}

std::string Preprocessed::write(const slice::Slice& slice, bool hide, const std::string& path,
                                exec::JobLog& log) const {
    std::string sliced = slicer->text(slice, hide);
    write_file(path, sliced);
    log.notes.push_back(fmt::format("kept {:.1f}% of {} KB",
                                    100.0 * static_cast<double>(sliced.size()) / static_cast<double>(text.size()),
                                    text.size() / 1000));
    return sliced;
}

bool preprocess(UnitContext& context, const Pass& pass, Preprocessed& result, exec::JobLog& log) {
    const Build& build = context.build;
    Step step = context.step(pass.preprocess);
    if (build.store) {
        step.words.insert(step.words.begin() + 1, "-dI");
    }
    if (std::optional<std::string> text = preprocess_after_preamble(build, step, log)) {
        result.text = std::move(*text);
    } else if (const std::optional<ProcessResult> run = context.run(step, log)) {
        result.output = run->output;
        result.text = read_file(build.path(step.output()));
    } else {
        return false;
    }
    fs::remove(build.path(step.output()));
    result.inputs = find_inputs(result.text);
    result.hidden_input = build.store && has_clock_reading(result.text) ? hidden_inputs::clock : "";

    const Step& compile = context.step(pass.compile);
    const bool is_device = compile.tool == Tool::DeviceCompiler;
    const slice::Options options{
        .side = is_device ? slice::Side::Device : slice::Side::Host,
        .is_toolkit_file = ToolkitFiles(build.plan.environment),
        .constexpr_runs_on_device = compile.has("--relaxed_constexpr") || build.invocation.uses_clang(),
        .has_extended_lambdas = compile.has("--extended-lambda") || compile.has("--expt-extended-lambda"),
        .keeps_unused_device_data = is_device && compile.has("--device-c"),
        .for_clang = build.invocation.uses_clang(),
        .describes_types = build.host_options.mode != HostMode::Plain,
    };
    result.slicer = slice::Slicer::create(result.text, options);
    if (!result.slicer) {
        context.give_up(
            "the source is unbalanced, too large or too deeply nested to slice, or uses digraphs or #embed");
        return false;
    }
    std::vector<Digest> parts;
    for (const slice::Index declaration : result.slicer->project_declarations()) {
        parts.push_back(result.slicer->digest(declaration));
    }
    result.device_variables = result.slicer->device_variables();
    result.project_digest = digest_of(parts);
    return true;
}

}  // namespace cukiln::plan
