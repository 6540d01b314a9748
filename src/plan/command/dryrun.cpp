#include "plan/command/dryrun.hpp"

#include "plan/command/escape.hpp"
#include "plan/command/nvcc_exe.hpp"
#include "plan/command/shell_words.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view line_prefix = "#$ ";
constexpr std::string_view dependency_prefix = "-- Filter Dependencies -- > ";
constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// Temporary files move to the work folder, as <number>_<name>.
std::string move_temporaries(std::string_view line, const std::string& folder) {
    const std::string_view prefix = temporary_prefix_in(line);
    const std::string moved = replace_all(line, formatted("{}/{}", folder, prefix), formatted("'{}'/", work_folder));
    return prefix.empty() ? std::string(line) : replace_all(moved, prefix, "");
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

ReadStep parse_step(std::string_view line, const Substitutions& substitutions) {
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
        word = replace_all(word, formatted("'{}'", work_folder), work_folder);
    }
    const std::string stub = step.value("--stub_file_name");
    const std::string include = step.value("--include_file_name");
    for (std::string& word : step.words) {
        word = word.contains(work_folder) || word == stub || word == include ? word : unescape_path(word);
    }
    return step.has(">") || step.has("2>") ? std::nullopt : ReadStep(std::move(step.words));
}

/// nvcc starts the host compiler through a shell even for a dry run, with a file in this folder.
std::string safe_temporary_folder(const Environment& environment) {
    const std::string folder = value_of(environment, "TMPDIR");
    const bool is_safe =
        folder.starts_with('/') && folder.find_first_not_of(std::string(name_characters) + "/.-") == std::string::npos;
    return is_safe ? folder.substr(0, folder.find_last_not_of('/') + 1) : "/tmp";
}

}  // namespace

std::string_view temporary_prefix_in(std::string_view text) {
    constexpr std::string_view tag = "tmpxft_";
    constexpr std::string_view tag_end = "_00000000-";
    constexpr std::size_t process_digits = 8;
    for (std::size_t at = 0; (at = text.find(tag, at)) != std::string_view::npos; ++at) {
        if (const std::string_view prefix = text.substr(at, tag.size() + process_digits + tag_end.size());
            prefix.ends_with(tag_end)) {
            return prefix;
        }
    }
    return {};
}

std::optional<Plan> read_plan(std::string_view text, Environment environment,
                              const std::function<ReadStep(std::string_view, const Environment&)>& read_step) {
    Plan plan{std::move(environment), {}, {}};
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
        } else if (ReadStep words = read_step(line, plan.environment); !words) {
            return std::nullopt;
        } else if (!words->empty()) {
            Step& step = plan.steps.emplace_back(Step{Tool::Other, std::move(*words)});
            step.tool = tool_of(step);
            if (const std::string major = step.value("-D__CUDACC_VER_MAJOR__"); !major.empty()) {
                plan.toolkit = {leading_number(major), leading_number(step.value("-D__CUDACC_VER_MINOR__"))};
            }
        }
    }
    return plan.steps.empty() ? std::nullopt : std::optional(std::move(plan));
}

std::optional<Plan> parse_plan(std::string_view text, Environment environment, const Ask& ask) {
    const std::string temporary_folder = safe_temporary_folder(environment);
    bool reads_user_variables = false;
    const auto read_step = [&](std::string_view line, const Environment& variables) {
        Substitutions substitutions;
        substitutions.variable = [&](std::string_view name) -> std::optional<std::string> {
            reads_user_variables |= name != "CICC_PATH";
            const bool is_name = !name.empty() && !is_digit(name[0]) &&
                                 name.find_first_not_of(name_characters) == std::string_view::npos;
            return is_name ? std::optional(value_of(variables, name)) : std::nullopt;
        };
        substitutions.command = [&](std::string_view command) -> std::optional<std::string> {
            const std::optional<Words> words =
                command.ends_with(" -print-prog-name=ar") ? split_command(command, substitutions) : std::nullopt;
            return words && !words->empty() ? ask(*words) : std::nullopt;
        };
        return line.starts_with("rm " + temporary_folder + "/tmpxft_")
                   ? Words{}
                   : parse_step(move_temporaries(line, temporary_folder), substitutions);
    };
    std::optional<Plan> plan = read_plan(text, std::move(environment), read_step);
    if (plan) {
        plan->reads_user_variables = reads_user_variables;
    }
    return plan;
}

ProcessResult run_without_host_compiler(const std::string& nvcc, Words first, const Invocation& invocation,
                                        const Environment& environment) {
    append(first, invocation.plan_arguments);
    if (os::is_windows) {
        return run_with_planner(nvcc, first, environment);
    }
    first.insert(first.begin(), nvcc);
    return run_to_end(first, toolchain::for_starting(nvcc, environment));
}

ProcessResult refusal_of(const std::string& nvcc, const Invocation& invocation, const Environment& environment) {
    return os::is_windows ? refusal_of_nvcc_exe(nvcc, invocation, environment)
                          : run_without_host_compiler(nvcc, {"--dryrun"}, invocation, environment);
}

std::optional<Plan> ask_for_plan(const std::string& nvcc, const Invocation& invocation,
                                 const Environment& environment) {
    if (os::is_windows) {
        return ask_nvcc_exe(nvcc, invocation, environment);
    }
    Environment for_nvcc = environment;
    for_nvcc["TMPDIR"] = safe_temporary_folder(environment);
    const ProcessResult result = run_without_host_compiler(nvcc, {"--dryrun"}, invocation, for_nvcc);
    if (result.exit_code != 0) {
        const std::string compiler = host_compiler_for_nvcc(invocation, environment);
        if (result.output.err.contains("host compiler properties") && !stamp_of(compiler) &&
            !search_program(compiler, environment).found) {
            throw Error(
                "the host compiler {} was not found. Install one (on Debian or Ubuntu: apt install g++), or name "
                "another with -ccbin.",
                compiler);
        }
        return std::nullopt;
    }
    return plan_from_dry_run(result.output.err, environment);
}

std::optional<Plan> plan_from_dry_run(const std::string& printed, const Environment& environment) {
    // nvcc also prints the source's full path, with only its quotes escaped.
    const std::string folder = fs::current_path().string();
    const std::string text =
        replace_all(printed, formatted("--orig_src_path_name \"{}", replace_all(folder, "\"", "\\\"")),
                    formatted("--orig_src_path_name \"{}", escape_path(folder)));
    std::optional<Plan> plan = parse_plan(text, environment, [&](const Words& command) -> std::optional<std::string> {
        const ProcessResult answer = run_process(command, environment);
        return answer.exit_code == 0 ? std::optional(std::string(trim(answer.output.out))) : std::nullopt;
    });
    if (!plan) {
        return std::nullopt;
    }
    plan->dry_run = printed;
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
