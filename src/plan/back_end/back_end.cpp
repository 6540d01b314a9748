#include "plan/back_end/back_end.hpp"

#include "exec/scheduler.hpp"
#include "plan/back_end/stubs.hpp"
#include "plan/build_log.hpp"
#include "support/format.hpp"

namespace cukiln::plan {
namespace {

std::string for_piece(std::string_view word, std::size_t piece) {
    return replace_all(word, formatted("{}/", work_folder), formatted("{}/piece{}-", work_folder, piece));
}

Step for_piece(Step step, std::size_t piece) {
    for (std::string& word : step.words) {
        word = for_piece(word, piece);
    }
    return step;
}

/// ptxas puts the size and time of each source file into the line table.
Words source_stamps(std::string_view ptx) {
    constexpr std::string_view directive = "\t.file\t";
    Words stamps;
    for (std::size_t at = 0; (at = ptx.find(directive, at)) != std::string_view::npos; ++at) {
        const std::vector<std::string_view> parts = split(ptx.substr(at, ptx.find('\n', at) - at), "\"");
        const Stamp stamp = stamp_of(std::string(parts.size() > 1 ? parts[1] : "")).value_or(Stamp{});
        stamps.push_back(formatted("{} {}", stamp.size, stamp.modified_ns / 1'000'000'000));
    }
    return stamps;
}

bool is_plain_assembly(const Step& step) {
    return std::all_of(step.words.begin() + 1, step.words.end(), [](const std::string& word) {
        return is_temporary(word) || one_of(word, {"-m64", "-o", "-w", "--warning-as-error"}) ||
               starts_with_any(word, {"-arch=", "-O", "-maxrregcount="});
    });
}

}  // namespace

bool BackEnd::may_split() const {
    const Unit& unit = context_.unit;
    const auto is_plain_pass = [&](const Pass& pass) {
        const Step& step = context_.step(pass.compile);
        return !step.has("--device-c") && !step.has("--partial-link") && step.value("-olto").empty() &&
               step.output().ends_with(".ptx");
    };
    const auto is_assembler = [&](StepId id) { return context_.step(id).tool == Tool::Assembler; };
    return unit.host && context_.build.host_options.mode < HostMode::SideEffects &&
           std::ranges::all_of(unit.device_passes, is_plain_pass) && std::ranges::any_of(unit.back_end, is_assembler) &&
           std::ranges::all_of(
               unit.back_end, [&](StepId id) { return !is_assembler(id) || is_plain_assembly(context_.step(id)); });
}

void BackEnd::split(std::string& stubs, exec::JobLog& log) {
    const Build& build = context_.build;
    Words names;
    Words modules;
    for (const Pass& pass : context_.unit.device_passes) {
        modules.push_back(read_file(build.path(names.emplace_back(context_.step(pass.compile).output()))));
    }
    const Pieces pieces = split_kernels(modules);
    std::optional<std::string> changed = pieces.modules.empty() ? std::nullopt : with_pieces(stubs, pieces);
    if (!changed) {
        return;
    }
    stubs = std::move(*changed);
    piece_count_ = pieces.modules.size();
    for (std::size_t piece = 0; piece < piece_count_; ++piece) {
        for (std::size_t pass = 0; pass < names.size(); ++pass) {
            write_file(build.path(for_piece(names[pass], piece)), pieces.modules[piece][pass]);
        }
    }
    log.notes.push_back(formatted("{} kernels moved into {} more pieces", pieces.piece_of.size(), piece_count_ - 1));
}

Output BackEnd::run(const Step& step, exec::JobLog& log) {
    if (step.tool == Tool::Assembler && !context_.build.invocation.log_file.empty()) {
        log.kernels = kernel_sizes(read_file(context_.build.path(step.input())));
    }
    if (piece_count_ == 0) {
        return run_piece(step, log);
    }
    const Build& build = context_.build;
    std::vector<Output> outputs(piece_count_);
    exec::Graph graph;
    for (std::size_t piece = 0; piece < piece_count_; ++piece) {
        const Step piece_step = for_piece(step, piece);
        create_private_folders(fs::path(build.path(piece_step.output())).parent_path());
        graph.add({"piece", "", {}, [&, piece, piece_step](exec::JobLog& piece_log) {
                       outputs[piece] = run_piece(piece_step, piece_log);
                       return !context_.gave_up();
                   }});
    }
    const exec::GraphRun run = exec::run_graph(graph, build.slots);
    Output all;
    std::string joined;
    std::size_t cached = 0;
    for (std::size_t piece = 0; run.succeeded && piece < piece_count_; ++piece) {
        all += outputs[piece];
        log.cpu_seconds += run.logs[piece].cpu_seconds;
        cached += static_cast<std::size_t>(std::ranges::count(run.logs[piece].notes, "cached"));
        std::ranges::remove_copy(run.logs[piece].notes, std::back_inserter(log.notes), "cached");
        joined +=
            step.tool == Tool::Packer ? in_whole_words(read_file(build.path(for_piece(step.output(), piece)))) : "";
    }
    write_file(build.path(step.output()), joined);
    log.notes.push_back(formatted("{} of {} pieces cached", cached, piece_count_));
    return all;
}

Output BackEnd::run_piece(const Step& step, exec::JobLog& log) {
    const Build& build = context_.build;
    Words outputs{step.output(), step.value("--embedded-fatbin")};
    std::erase(outputs, "");
    Key key = build.key_for(step);
    for (const std::string& file : build.store ? step.temporary_files() : Words{}) {
        if (!std::ranges::contains(outputs, file)) {
            const std::string input = read_file(build.path(file));
            key.add("input", digest_of(input))
                .add("source", step.tool == Tool::Assembler ? source_stamps(input) : Words{});
        }
    }
    const std::string stage = step.tool == Tool::Assembler ? "ptxas for " + step.value("-arch") : "fatbinary";
    const Reach reach = step.tool == Tool::Assembler ? Reach::Team : Reach::Here;
    if (const std::optional<StageEntry> entry =
            context_.fetch(stage, key.digest(), "new input or options", log, reach)) {
        context_.restore(outputs, *entry);
        return entry->output;
    }
    const std::optional<ProcessResult> run = context_.run(step, log);
    if (run && build.store) {
        context_.store(key.digest(), context_.collect(outputs, *run), reach);
    }
    return run ? run->output : Output{};
}

std::string in_whole_words(std::string fatbin) {
    constexpr std::size_t word_size = 8;
    fatbin.resize((fatbin.size() + word_size - 1) / word_size * word_size);
    return fatbin;
}

}  // namespace cukiln::plan
