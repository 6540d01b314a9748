#include "plan/command/cl_plan.hpp"

#include "plan/command/escape.hpp"
#include "support/command_line.hpp"
#include "support/format.hpp"

namespace cukiln::plan {
namespace {

/// A temporary file's path starts at a drive, or else at the word's value. NVIDIA's tools can open only ASCII names.
std::string moved_to_work_folder(const std::string& word) {
    const std::string_view prefix = temporary_prefix_in(word);
    if (prefix.empty()) {
        return word;
    }
    const std::string before = replace_all(word.substr(0, word.find(prefix)), "\\", "/");
    std::string name = word.substr(before.size() + prefix.size());
    std::ranges::replace_if(name, std::not_fn(is_ascii), '_');
    if (!before.ends_with('/')) {
        return before + name;
    }
    const std::size_t drive = before.rfind(":/");
    const std::size_t start = drive != std::string::npos && drive > 0 ? drive - 1 : before.find("//");
    return formatted("{}{}/{}", before.substr(0, start), work_folder, name);
}

/// cl is given its output first, and with --threads every step's messages are sent to temporary files.
Words without_redirections(const Words& words, std::string& output) {
    Words kept;
    for (std::size_t at = 0; at < words.size(); ++at) {
        if (words[at] == ">" && at + 1 < words.size()) {
            ++at;
            output = is_temporary(words[at]) && words[at].ends_with("_stdout") ? output : words[at];
        } else if (!words[at].starts_with("2>")) {
            kept.push_back(words[at]);
        }
    }
    return kept;
}

/// cl has no -O3 and no system headers, so the command line has to say where they were meant.
Words as_for_gcc(const std::string& word, const Invocation& invocation) {
    const auto is_named = [&](const std::string& folder) { return word == "-I" + replace_all(folder, "\\", "/"); };
    if (std::ranges::any_of(invocation.system_folders, is_named)) {
        return {"-isystem", word.substr(2)};
    }
    if (word == "-O2" && leading_number(invocation.optimisation) > 2) {
        return {"-O3"};
    }
    if (word.starts_with("/std:")) {
        return {replace_all(word, "/std:", "-std=")};
    }
    return one_of(word, {"-nologo", "-EHsc", "-FS"}) ? Words{}
           : word == "-TP"                           ? Words{"-x", "c++"}
           : word == "-TC"                           ? Words{"-x", "c"}
           : word == "-FI"                           ? Words{"-include"}
           : word == "-Zi"                           ? Words{"-g"}
                                                     : Words{word};
}

Words compiler_step(const Words& words, std::string output, const Invocation& invocation) {
    Words respelled;
    for (const std::string& word : words) {
        if (starts_with_any(word, {"-Fo", "-Fe"})) {
            output = word.substr(3);
        } else {
            append(respelled, as_for_gcc(word, invocation));
        }
    }
    respelled[0] = invocation.host_compiler;
    append(respelled, output.empty() ? Words{} : Words{"-o", output});
    return respelled;
}

}  // namespace

std::string own_messages_in(std::string_view text) {
    std::string messages;
    for (const std::string_view line : split(text, "\n")) {
        messages += line.starts_with("nvcc ") ? formatted("{}\n", line) : "";
    }
    return messages;
}

std::optional<Plan> parse_cl_plan(std::string_view text, std::string_view compiler, const Invocation& invocation,
                                  Environment environment, const std::function<std::string(std::string)>& restore) {
    const auto plain = [&](const std::string& word) {
        return temporary_prefix_in(word).empty() ? unescape_path(restore(word)) : moved_to_work_folder(word);
    };
    Plan plan = read_plan(text, std::move(environment), [&](std::string_view line, const Environment&) -> ReadStep {
                    if (line.starts_with("erase ")) {
                        return Words{};
                    }
                    // cmd.exe takes off one pair of quotes around a whole command.
                    Words words =
                        split_windows_line(line.starts_with("\"\"") ? line.substr(1, line.rfind('"') - 1) : line);
                    std::ranges::transform(words, words.begin(), plain);
                    std::string output;
                    words = without_redirections(words, output);
                    if (!words.empty() && words[0].starts_with(compiler)) {
                        return compiler_step(words, output, invocation);
                    }
                    if (words.empty() || !output.empty()) {
                        return std::nullopt;
                    }
                    words[0] = replace_all(words[0], "%CICC_PATH%\\", "");
                    return words;
                }).value_or(Plan{});
    plan.warnings = restore(own_messages_in(plan.warnings));
    for (Step& step : plan.steps) {
        if (step.tool == Tool::Dependencies) {
            step.words.back() = plain(step.words.back());
        }
    }
    return plan.steps.empty() ? std::nullopt : std::optional(std::move(plan));
}

}  // namespace cukiln::plan
