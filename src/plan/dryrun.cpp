#include "plan/dryrun.hpp"

#include "plan/escape.hpp"
#include "plan/shell_words.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view line_prefix = "#$ ";
constexpr std::string_view dependency_prefix = "-- Filter Dependencies -- > ";
constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// nvcc's temporary files are <folder>/tmpxft_<process>_00000000-<number>_<name>. They move to the work folder, as
/// <number>_<name>.
std::string move_temporaries(std::string_view line, const std::string& folder) {
    constexpr std::string_view tag = "tmpxft_";
    constexpr std::string_view tag_end = "_00000000-";
    constexpr std::size_t process_digits = 8;
    for (std::size_t at = 0; (at = line.find(tag, at)) != std::string_view::npos; ++at) {
        if (const std::string_view prefix = line.substr(at, tag.size() + process_digits + tag_end.size());
            prefix.ends_with(tag_end)) {
            const std::string moved =
                replace_all(line, fmt::format("{}/{}", folder, prefix), fmt::format("'{}'/", work_folder));
            return replace_all(moved, prefix, "");
        }
    }
    return std::string(line);
}

Tool tool_of(const Step& step) {
    const std::string name = step.program_name();
    for (const auto& [program, tool] : {std::pair{"cudafe++", Tool::FrontEnd},
                                        {"cicc", Tool::DeviceCompiler},
                                        {"ptxas", Tool::Assembler},
                                        {"fatbinary", Tool::Packer},
                                        {"nvlink", Tool::Other}}) {
        if (name == program) {
            return tool;
        }
    }
    return step.has("-E") ? Tool::Preprocessor : step.has("-c") ? Tool::HostCompiler : Tool::Other;
}

std::optional<Step> parse_step(std::string_view line, const Substitutions& substitutions) {
    std::optional<Words> words = split_command(line, substitutions);
    // With --threads, nvcc collects each step's messages in temporary files.
    while (words && words->size() > 2 && one_of((*words)[words->size() - 2], {">", "2>"}) &&
           is_temporary(words->back())) {
        words->resize(words->size() - 2);
    }
    if (!words || words->empty()) {
        return std::nullopt;
    }
    Step step{Tool::Other, std::move(*words)};
    for (std::string& word : step.words) {
        // The quotes keep a shell from taking the name for a redirection; inside double quotes they stay.
        word = replace_all(word, fmt::format("'{}'", work_folder), work_folder);
    }
    step.tool = tool_of(step);
    const std::string stub = step.value("--stub_file_name");
    const std::string include = step.value("--include_file_name");
    for (std::string& word : step.words) {
        word = contains(word, work_folder) || word == stub || word == include ? word : unescape_path(word);
    }
    return step.has(">") || step.has("2>") ? std::nullopt : std::optional(std::move(step));
}

/// nvcc starts the host compiler through a shell even for a dry run, with a file in this folder.
std::string safe_temporary_folder(const Environment& environment) {
    const std::string folder = value_of(environment, "TMPDIR");
    const bool is_safe =
        folder.starts_with('/') && folder.find_first_not_of(std::string(name_characters) + "/.-") == std::string::npos;
    return is_safe ? folder.substr(0, folder.find_last_not_of('/') + 1) : "/tmp";
}

}  // namespace

std::optional<Plan> parse_plan(std::string_view text, Environment environment, const Ask& ask) {
    const std::string temporary_folder = safe_temporary_folder(environment);
    Plan plan{std::move(environment), {}, {}};
    Substitutions substitutions;
    substitutions.variable = [&](std::string_view name) -> std::optional<std::string> {
        plan.reads_user_variables |= name != "CICC_PATH";
        const bool is_name =
            !name.empty() && !is_digit(name[0]) && name.find_first_not_of(name_characters) == std::string_view::npos;
        return is_name ? std::optional(value_of(plan.environment, name)) : std::nullopt;
    };
    substitutions.command = [&](std::string_view command) -> std::optional<std::string> {
        const std::optional<Words> words =
            command.ends_with(" -print-prog-name=ar") ? split_command(command, substitutions) : std::nullopt;
        return words && !words->empty() ? ask(*words) : std::nullopt;
    };
    for (std::string_view line : split(text, "\n")) {
        if (!line.starts_with(line_prefix)) {
            plan.warnings.append(line).append("\n");
            continue;
        }
        line.remove_prefix(line_prefix.size());
        const std::size_t name_end = line.find_first_not_of(name_characters);
        if (name_end != 0 && name_end != std::string_view::npos && line[name_end] == '=') {
            plan.environment[std::string(line.substr(0, name_end))] = line.substr(name_end + 1);
        } else if (line.starts_with(dependency_prefix)) {
            plan.steps.push_back(
                {Tool::Dependencies, {"dependencies", unescape_path(line.substr(dependency_prefix.size()))}});
        } else if (!line.starts_with("rm " + temporary_folder + "/tmpxft_")) {
            std::optional<Step> step = parse_step(move_temporaries(line, temporary_folder), substitutions);
            if (!step) {
                return std::nullopt;
            }
            if (const std::string major = step->value("-D__CUDACC_VER_MAJOR__"); !major.empty()) {
                plan.toolkit = {leading_number(major), leading_number(step->value("-D__CUDACC_VER_MINOR__"))};
            }
            plan.steps.push_back(std::move(*step));
        }
    }
    return plan.steps.empty() ? std::nullopt : std::optional(std::move(plan));
}

std::optional<Plan> ask_for_plan(const std::string& nvcc, const Invocation& invocation,
                                 const Environment& environment) {
    Words words{nvcc, "--dryrun"};
    append(words, invocation.plan_arguments);
    Environment for_nvcc = environment;
    for_nvcc["TMPDIR"] = safe_temporary_folder(environment);
    const ProcessResult result = run_to_end(words, for_nvcc);
    if (result.exit_code != 0) {
        const std::string variable = value_of(environment, "NVCC_CCBIN");
        const std::string compiler = !invocation.host_compiler.empty() ? invocation.host_compiler
                                     : !variable.empty()               ? variable
                                                                       : "gcc";
        if (contains(result.output.err, "host compiler properties") && !stamp_of(compiler) &&
            !search_program(compiler, environment).found) {
            throw Error(
                "the host compiler {} was not found. Install one (on Debian or Ubuntu: apt install g++), or name "
                "another with -ccbin.",
                compiler);
        }
        return std::nullopt;
    }

    // nvcc also prints the source's full path, with only its quotes escaped.
    const std::string folder = fs::current_path().string();
    const std::string text =
        replace_all(result.output.err, fmt::format("--orig_src_path_name \"{}", replace_all(folder, "\"", "\\\"")),
                    fmt::format("--orig_src_path_name \"{}", escape_path(folder)));
    std::optional<Plan> plan = parse_plan(text, environment, [&](const Words& command) -> std::optional<std::string> {
        const ProcessResult answer = run_process(command, environment);
        return answer.exit_code == 0 ? std::optional(std::string(trim(answer.output.out))) : std::nullopt;
    });
    if (!plan) {
        return std::nullopt;
    }
    for (Step& step : plan->steps) {
        if (step.tool != Tool::Dependencies && !search_program(step.words[0], plan->environment).found) {
            return std::nullopt;
        }
        // nvcc could not resolve a path that it saw only escaped.
        if (const std::string source = step.value("--orig_src_file_name"); escape_path(source) != source) {
            step.set("--orig_src_path_name", fs::weakly_canonical(source).string());
        }
    }
    return plan;
}

}  // namespace cukiln::plan
