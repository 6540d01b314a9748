#include "plan/command/nvcc_exe.hpp"

#include "plan/command/cl_plan.hpp"
#include "plan/command/escape.hpp"
#include "plan/compile.hpp"
#include "support/command_line.hpp"
#include "support/error.hpp"
#include "toolchain/home.hpp"
#include "toolchain/msvc.hpp"

namespace cukiln::plan {
namespace {

/// nvcc reads quotes and a last backslash differently in an option file, and other characters in another encoding.
bool suits_option_file(const std::string& word) {
    return !word.empty() && std::ranges::all_of(word, is_ascii) && !word.contains("\"") && !word.ends_with('\\');
}

/// Moves what it can into option files, in order. An option stays with the word after it, which may be its value.
Words through_option_files(const Words& words, const fs::path& folder) {
    Words kept;
    std::string text;
    const auto end_file = [&] {
        if (!text.empty()) {
            append(kept, {"--options-file", (folder / std::to_string(kept.size())).generic_string()});
            write_file(kept.back(), std::exchange(text, ""));
        }
    };
    for (auto word = words.begin(); word != words.end();) {
        const bool has_value =
            word->starts_with('-') && word + 1 != words.end() && (!word[1].starts_with('-') || passes_on(*word));
        const Words item(word, word + (has_value ? 2 : 1));
        word += std::ssize(item);
        if (std::ranges::all_of(item, suits_option_file)) {
            text += formatted("\"{}\"\n", join(item, "\" \""));
        } else {
            end_file();
            append(kept, item);
        }
    }
    end_file();
    return kept;
}

ProcessResult run_nvcc(const std::string& nvcc, const Words& arguments, Environment environment) {
    constexpr std::size_t longest_line = 30'000;
    const TemporaryFolder scratch(temporary_root(environment));
    use_temporary_folder(environment, scratch.path().string());
    Words command{plain_name(nvcc)};
    append(command,
           windows_line(arguments).size() > longest_line ? through_option_files(arguments, scratch.path()) : arguments);
    return run_process(command, environment);
}

/// nvcc.exe takes a compiler for a Windows one if Visual Studio's script is near it. It is told not to run the script.
fs::path planner_folder(const Environment& environment) {
    fs::path folder = toolchain::home_folder(environment) / "planner-1" / "VC";
    const fs::path program = folder / program_file(planner_name);
    try {
        if (!stamp_of(program)) {
            create_private_folders(folder / "Auxiliary/Build");
            write_file(folder / "Auxiliary/Build/vcvarsall.bat", "");
            replace_with_copy(program, own_program_path());
        }
    } catch (const Error& error) {
        if (!stamp_of(program)) {  // Another build may have been first, and be running it.
            throw Error("{}. Set CUKILN_HOME to a folder that you can write to.", error.what());
        }
    }
    return folder;
}

/// A dry run opens no input, so it is shown short ASCII names for the text that it would garble or refuse.
class Disguise {
public:
    /// nvcc.exe would make the path absolute, and takes no long one. It names outputs after the input's stem.
    std::string hide_input(const fs::path& path) {
        const std::string stem = add(path.stem().string());
        hidden_.emplace_back(stem + path.extension().string(), path.string());
        return hidden_.back().first;
    }

    /// Each run of characters beyond ASCII.
    std::string hide(const std::string& word) {
        std::string shown;
        for (auto at = word.begin(); at != word.end();) {
            const auto first = std::find_if_not(at, word.end(), is_ascii);
            shown.append(at, first);
            at = std::find_if(first, word.end(), is_ascii);
            shown += at == first ? "" : add({first, at});
        }
        return shown;
    }

    [[nodiscard]] std::string restore(std::string text) const {
        for (auto item = hidden_.rbegin(); item != hidden_.rend() && text.contains(prefix); ++item) {
            text = replace_all(text, item->first, item->second);
        }
        return text;
    }

private:
    static constexpr std::string_view prefix = "_cukiln";

    std::string add(std::string text) {
        return hidden_.emplace_back(formatted("{}{}_", prefix, hidden_.size()), std::move(text)).first;
    }

    std::vector<std::pair<std::string, std::string>> hidden_;
};

ProcessResult dry_run(const std::string& nvcc, const Invocation& invocation, const Environment& environment,
                      Disguise& disguise) {
    Words inputs;
    for (const std::string& file : invocation.files) {
        inputs.push_back(escape_path(replace_all(file, "\\", "/")));
    }
    Words arguments{"--dryrun"};
    for (const std::string& word : invocation.plan_arguments) {
        const bool is_input = std::ranges::contains(inputs, word) && !passes_on(arguments.back());
        arguments.push_back(is_input ? disguise.hide_input(word) : disguise.hide(word));
    }
    return run_with_planner(nvcc, arguments, environment);
}

}  // namespace

ProcessResult run_with_planner(const std::string& nvcc, const Words& arguments, const Environment& environment) {
    const std::string folder = plain_name(planner_folder(environment).string());
    Environment variables = environment;
    variables["PATH"] = folder + ";" + variables["PATH"];
    variables.erase("NVCC_CCBIN");
    Invocation call{.plan_arguments = arguments};
    // Dependency files are cukiln's own work, and nvcc.exe lacks this option.
    std::ranges::replace_if(
        call.plan_arguments,
        [](const std::string& word) {
            return one_of(word, {"-MMD", "--generate-nonsystem-dependencies-with-compile"});
        },
        "-MD");
    replace_host_compiler(call, formatted("{}/{}", folder, program_file(planner_name)));
    call.plan_arguments.emplace_back("--use-local-env");
    ProcessResult result = run_nvcc(nvcc, call.plan_arguments, variables);
    result.output = {"", result.output.out + result.output.err};
    return result;
}

ProcessResult refusal_of_nvcc_exe(const std::string& nvcc, const Invocation& invocation,
                                  const Environment& environment) {
    Disguise disguise;
    ProcessResult result = dry_run(nvcc, invocation, environment, disguise);
    result.output.err = disguise.restore(own_messages_in(result.output.err));
    return result;
}

std::optional<Plan> ask_nvcc_exe(const std::string& nvcc, const Invocation& invocation,
                                 const Environment& environment) {
    Disguise disguise;
    const ProcessResult result = dry_run(nvcc, invocation, environment, disguise);
    constexpr std::string_view here_line = "#$ _HERE_=";
    const std::string_view text = result.output.err;
    if (result.exit_code != 0 || !text.contains(here_line)) {
        return std::nullopt;
    }
    // It prints its own folder in the system's code page.
    const std::string_view rest = text.substr(text.find(here_line) + here_line.size());
    const std::string here = fs::absolute(nvcc).parent_path().generic_string();
    std::optional<Plan> plan =
        parse_cl_plan(replace_all(text, rest.substr(0, rest.find('\n')), here), planner_name, invocation, environment,
                      [&](std::string word) { return disguise.restore(std::move(word)); });
    if (plan) {
        plan->environment["PATH"] =
            formatted("{};{};{}", value_of(plan->environment, "CICC_PATH"), here, value_of(environment, "PATH"));
    }
    return plan;
}

ProcessResult run_with_msvc(const std::string& nvcc, const Invocation& invocation, const Environment& environment) {
    Words arguments = invocation.names_runtime ? Words{"-Xcompiler=-" + invocation.platform.msvc_runtime} : Words{};
    append(arguments, invocation.arguments);
    const std::string& root = invocation.platform.msvc_root;
    if (root.empty() ? has_chosen_compiler(invocation, environment) : !invocation.host_compiler.empty()) {
        return run_nvcc(nvcc, arguments, environment);
    }
    const std::optional<toolchain::Msvc> msvc = toolchain::find_msvc(root, environment);
    if (!msvc) {
        throw Error(
            "MSVC's cl.exe for x64 was not found{}. Install Visual Studio's C++ Build Tools, or set CUKILN_MSVC_ROOT "
            "to the folder that holds VC\\Tools\\MSVC. Or build for {} with MinGW and Clang.",
            root.empty() ? "" : " in " + root, toolchain::name_of(toolchain::Target::MinGW));
    }
    // Without the environment, nvcc runs Visual Studio's own script, which knows more places and takes seconds.
    arguments.insert(arguments.begin(), {"-ccbin", msvc->compiler.string()});
    arguments.insert(arguments.begin(), msvc->environment ? 1 : 0, "--use-local-env");
    return run_nvcc(nvcc, arguments, msvc->environment.value_or(environment));
}

}  // namespace cukiln::plan
