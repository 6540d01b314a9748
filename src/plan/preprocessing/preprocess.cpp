#include "plan/preprocessing/preprocess.hpp"

#include "plan/build_log.hpp"
#include "plan/command/shell_words.hpp"
#include "plan/preprocessing/in_process.hpp"
#include "plan/preprocessing/preamble.hpp"
#include "plan/reuse/lookups.hpp"
#include "support/format.hpp"
#include "support/os.hpp"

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
            const std::string folder = fs::canonical(entry->first + ".", ignored).generic_string() + "/";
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

slice::Slice Preprocessed::whole(bool all_bodies) const {
    return slicer->slice({.program = true, .checked = slicer->project_declarations(), .all_bodies = all_bodies});
}

// Where unused code shares much text with the program, one run over both is cheaper than two. The bar is higher for
// headers, whose checks may serve other files, and whose edits would otherwise rebuild all that include them.
slice::Slice Preprocessed::program(bool whole_project, bool all_bodies, bool checks_all_bodies) const {
    constexpr std::size_t most_shared_with_main_file = 600'000;
    constexpr std::size_t most_shared_with_headers = 1'500'000;
    slice::Slice used = slicer->slice({.program = true});
    const std::size_t size = slicer->shared_size(used, used);
    const auto shares_more = [&](std::vector<slice::Index> rest, std::size_t most) {
        if (size <= most) {
            return false;
        }
        std::erase_if(rest, [&](slice::Index id) { return slicer->holds(used, id, all_bodies); });
        return slicer->shared_size(used, slicer->slice({.checked = rest, .all_bodies = all_bodies, .beside = &used})) >
               most;
    };
    const std::vector<slice::Index> main_file = slicer->declarations_from(slice::Origin::MainFile);
    if (shares_more(slicer->declarations_from(slice::Origin::ProjectHeader), most_shared_with_headers)) {
        return whole(checks_all_bodies);
    }
    if (whole_project) {
        return whole(all_bodies);
    }
    return shares_more(main_file, most_shared_with_main_file)
               ? slicer->slice({.program = true, .checked = main_file, .all_bodies = all_bodies})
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
    log.notes.push_back(formatted("kept {:.1f}% of {} KB",
                                  100.0 * static_cast<double>(sliced.size()) / static_cast<double>(text.size()),
                                  text.size() / 1000));
    return sliced;
}

bool preprocess(UnitContext& context, const Pass& pass, Preprocessed& result, exec::JobLog& log) {
    os::prefer_huge_pages();
    const Build& build = context.build;
    Step step = context.step(pass.preprocess);
    if (build.store) {
        step.words.insert(step.words.begin() + 1, "-dI");
    }
    std::optional<std::string> text = preprocess_in_process(build, step, log);
    text = text ? std::move(text) : preprocess_after_preamble(build, step, log);
    if (text) {
        result.text = std::move(*text);
    } else if (const std::optional<ProcessResult> run = context.run(step, log)) {
        result.output = run->output;
        result.text = read_file(build.path(step.output()));
    } else {
        return false;
    }
    fs::remove(build.path(step.output()));
    log.headers = build.invocation.log_file.empty() ? exec::Sizes{} : header_sizes(result.text);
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
