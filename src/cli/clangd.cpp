#include "cli/commands.hpp"
#include "inspect/summary.hpp"
#include "plan/clang/editor_command.hpp"
#include "plan/command/shell_words.hpp"
#include "support/error.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::cli {
namespace {

using inspect::Json;

Words command_of(const Json& entry) {
    if (entry.contains("arguments")) {
        return entry["arguments"];
    }
    const auto nothing = [](std::string_view) { return std::optional<std::string>(); };
    const std::string line = entry.at("command");
    return plan::split_command(line, {nothing, nothing}).value_or(plan::split_option_text(line).value_or(Words{}));
}

/// Entries for other compilers stay as they are.
Json converted(Json entry, const Environment& environment) {
    const Words words = command_of(entry);
    const auto nvcc = std::find_if(words.begin(), words.begin() + std::min<std::ptrdiff_t>(std::ssize(words), 2),
                                   [](const std::string& word) { return program_name(word).ends_with("nvcc"); });
    if (nvcc == words.end() || !program_name(*nvcc).ends_with("nvcc")) {
        return entry;
    }
    fs::current_path(entry.at("directory").get<std::string>());
    const Words arguments(nvcc + 1, words.end());
    if (lower_case(entry.at("file").get<std::string>()).ends_with(".cu") ||
        plan::parse_invocation(arguments, environment).language == "cu") {
        entry["arguments"] = plan::editor_command(
            toolchain::find_nvcc(program_name(*nvcc) == "nvcc" ? *nvcc : "nvcc", environment), arguments, environment);
        entry.erase("command");
    }
    return entry;
}

}  // namespace

void clangd_command(const Words& arguments) {
    const Environment environment = current_environment();
    const plan::Invocation invocation = plan::parse_invocation(arguments, environment);
    const fs::path output = fs::absolute(invocation.output.empty() ? "compile_commands.json" : invocation.output);
    const fs::path folder = fs::current_path();
    if (invocation.files.empty()) {
        throw Error(
            "name a build's compile_commands.json, or sources and their options, as in: cukiln clangd "
            "build/compile_commands.json");
    }
    defer_interrupts();
    Json database = Json::array();
    for (const std::string& file : invocation.files) {
        fs::current_path(folder);
        package::check_input(file, output);
        Words command{"nvcc", "-x", "cu", file};
        append(command, invocation.options);
        try {
            for (const Json& entry :
                 lower_case(file).ends_with(".json")
                     ? Json::parse(read_file(file))
                     : Json::array({{{"directory", folder.string()}, {"file", file}, {"arguments", command}}})) {
                database.push_back(converted(entry, environment));
            }
        } catch (const Json::exception& error) {
            throw Error("{} is not a compilation database: {}", file, error.what());
        }
    }
    create_folders(output.parent_path());
    replace_file(output, inspect::printed(database));
}

}  // namespace cukiln::cli
