// A preamble is the header's preprocessed text, and its #define and #undef lines. Replaying those lines puts
// the preprocessor in the state that the header left it in, in a tenth of the time.
//
// It is made without the project's -I folders, so that all of a project's files can share it, and is used
// only while none of those folders has a file that the header looks for. An entry has the text, the
// macros, the names looked for and the observations. An empty entry says that one command has wanted it:
// only the second pays for making it.

#include "plan/preprocessing/preamble.hpp"

#include "plan/reuse/compiler_probe.hpp"
#include "plan/reuse/lookups.hpp"
#include "slice/markers.hpp"
#include "slice/scanner.hpp"
#include "support/build_id.hpp"
#include "support/format.hpp"
#include "support/os.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view macros_ending = ".macros.h";
constexpr std::string_view refused = "cannot be reused";
enum Field : std::uint8_t { text_field, macros_field, names_field, observations_field, field_count };

/// The lines from the marker that enters a file whose name ends so, up to the one that leaves it.
std::string_view stretch_of(std::string_view text, std::string_view ending) {
    const std::size_t first = text.rfind('\n', text.find(formatted("{}\" 1", ending)));
    if (!text.contains(formatted("{}\" 1", ending)) || first == std::string_view::npos) {
        return {};
    }
    int depth = 0;
    for (std::size_t at = first; at != std::string_view::npos; at = text.find("\n# ", at + 1)) {
        const slice::Marker marker =
            slice::parse_marker(text.substr(at + 1, text.find('\n', at + 1) - at - 1)).value_or(slice::Marker{});
        depth += marker.enters ? 1 : marker.returns ? -1 : 0;
        if (depth == 0) {
            return text.substr(first + 1, at - first);
        }
    }
    return {};
}

/// Parts the output of -dD. Each macro keeps its place, which says whether it is a system header's.
void part_macros(std::string_view both, std::string& text, std::string& macros) {
    slice::Marker place;
    while (!both.empty()) {
        const std::string_view line = both.substr(0, both.find('\n'));
        both.remove_prefix(std::min(line.size() + 1, both.size()));
        const bool is_macro = starts_with_any(line, {"#define ", "#undef "});
        if (is_macro) {
            macros += formatted("# {} {}{}{}\n{}\n", place.line, place.quoted_file, place.system ? " 3" : "",
                                place.extern_c ? " 4" : "", line);
        }
        text.append(is_macro ? "" : line).append("\n");
        ++place.line;
        place = slice::parse_marker(line).value_or(place);
    }
}

/// State that #define lines cannot carry.
bool has_hidden_state(std::string_view source) {
    return source.contains("__COUNTER__") || source.contains("pragma once") || source.contains("__BASE_FILE__");
}

/// The step with `macros` in the header's place.
Step replaying(const Build& build, Step step, std::string_view macros) {
    step.set("-include", step.output().append(macros_ending));
    write_file(build.path(step.value("-include")), macros);
    return step;
}

Words final_macros(const Build& build, Step step, exec::JobLog& log) {
    step.remove("-dI", false);
    step.words.insert(step.words.begin() + 1, "-dM");
    const std::string text = build.run(step, log).exit_code == 0 ? read_file(build.path(step.output())) : "";
    const std::vector<std::string_view> lines = split(text, "\n");
    Words macros(lines.begin(), lines.end());
    std::ranges::sort(macros);
    return macros;
}

/// Directives that turn one sorted list of definitions into another.
std::string corrections(const Words& from, const Words& to) {
    constexpr std::string_view define = "#define ";
    Words removed;
    Words added;
    std::ranges::set_difference(from, to, std::back_inserter(removed));
    std::ranges::set_difference(to, from, std::back_inserter(added));
    std::string text = "# 1 \"<restored macros>\" 3\n";
    for (const std::string& line : removed) {
        text +=
            formatted("#undef {}\n", line.substr(define.size(), slice::skip_name(line, define.size()) - define.size()));
    }
    return formatted("{}{}\n", text, join(added, "\n"));
}

cache::Fields make_preamble(const Build& build, const Step& step, exec::JobLog& log) {
    cache::Observations observations(file_clock_ns());
    const std::optional<toolchain::HostCompiler> compiler = probe_compiler(step, build.plan.environment);
    Step with_macros = step;
    with_macros.words.insert(with_macros.words.begin() + 1, "-dD");
    const ProcessResult run = build.run(with_macros, log);
    const std::string output = try_read_file(build.path(step.output())).value_or("");
    const std::string_view stretch = stretch_of(output, "/" + step.value("-include"));
    Inputs inputs = find_inputs(output);
    if (!compiler || run.exit_code != 0 || !run.output.empty() || stretch.empty() || has_clock_reading(stretch)) {
        return {std::string(refused)};
    }
    inputs.files.erase(inputs.files.begin());  // The empty source.
    cache::Fields fields(field_count);
    part_macros(stretch, fields[text_field], fields[macros_field]);
    for (const InputFile& file : inputs.files) {
        const std::string source = read_file(file.path);
        if (has_hidden_state(source)) {
            return {std::string(refused)};
        }
        // Poisoning too much is safe: an error sends the file through the whole header again.
        for (std::size_t at = 0; (at = source.find("#pragma GCC poison ", at)) != std::string::npos; ++at) {
            fields[macros_field].append(source, at, source.find('\n', at) - at).append("\n");
        }
    }
    // -dD does not show what `#pragma pop_macro` brings back.
    const Words wanted = final_macros(build, step, log);
    const Words replayed = final_macros(build, replaying(build, step, fields[macros_field]), log);
    if (wanted.empty() || replayed.empty()) {
        return {std::string(refused)};
    }
    fields[macros_field] += corrections(replayed, wanted);
    fields[names_field] = join(observe_preprocessor(inputs, *compiler, step.words, observations), "\n");
    observe_compiler(*compiler, observations);
    fields[observations_field] = observations.serialize();
    return observations.spoiled().empty() ? fields : cache::Fields{};
}

bool is_shadowed(std::string_view names, const Words& folders) {
    cache::Observations scratch(0);
    const std::vector<std::string_view> list = split(names, "\n");
    return std::ranges::any_of(folders, [&](const std::string& folder) {
        return std::ranges::any_of(
            list, [&](std::string_view name) { return scratch.probe(formatted("{}/{}", folder, name)); });
    });
}

}  // namespace

std::optional<std::string> preprocess_after_preamble(const Build& build, const Step& step, exec::JobLog& log) {
    const std::string header = step.value("-include");
    if (!build.store || build.host_options.depends_on_machine || build.host_options.mode >= HostMode::SideEffects ||
        std::ranges::count(step.words, "-include") != 1) {
        return std::nullopt;
    }
    Step alone = step;
    Words project_folders;
    std::erase_if(alone.words, [&](const std::string& word) {
        const bool is_project_folder =
            word.size() > 2 && word.starts_with("-I") && !stamp_of(formatted("{}/{}", word.substr(2), header));
        if (is_project_folder) {
            project_folders.push_back(word.substr(2));
        }
        return is_project_folder;
    });
    alone.set_input(os::null_device);
    Key key("preamble");
    key.add("cukiln", build_id())
        .add("word", alone.stable_words())
        .add("environment", compiler_variables(build.plan.environment, false));

    std::optional<cache::Fields> fields = build.store->get(key.digest());
    const bool is_stale = fields && fields->size() == field_count && cache::first_change((*fields)[observations_field]);
    if (!fields || fields->empty() || is_stale) {
        fields = fields ? make_preamble(build, alone, log) : cache::Fields{};
        build.store->put(key.digest(), *fields);
    }
    if (fields->size() != field_count || is_shadowed((*fields)[names_field], project_folders)) {
        return std::nullopt;
    }

    const Step replay = replaying(build, step, (*fields)[macros_field]);
    const ProcessResult run = build.run(replay, log);
    const std::string output = try_read_file(build.path(step.output())).value_or("");
    const std::string_view replayed = stretch_of(output, macros_ending);
    if (run.exit_code != 0 || !run.output.empty() || replayed.empty()) {
        return std::nullopt;
    }
    log.notes.emplace_back("preamble reused");
    const auto start = static_cast<std::size_t>(replayed.data() - output.data());
    // Clang's -dI reports -include as well.
    return formatted("{}{}{}", replace_all(output.substr(0, start), build.path(replay.value("-include")), header),
                     (*fields)[text_field], std::string_view(output).substr(start + replayed.size()));
}

}  // namespace cukiln::plan
