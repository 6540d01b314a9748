#include "cli/reference.hpp"

#include "plan/command/options.hpp"
#include "support/build_id.hpp"
#include "support/format.hpp"
#include "templates.hpp"

namespace cukiln::cli {
namespace {

/// Each with the words that lead to it.
std::vector<std::pair<std::string, const CLI::App*>> commands_of(const CLI::App& app) {
    std::vector<std::pair<std::string, const CLI::App*>> commands;
    for (const CLI::App* command : app.get_subcommands({})) {
        commands.emplace_back(command->get_name(), command);
        for (const CLI::App* inner : command->get_subcommands({})) {
            commands.emplace_back(command->get_name() + " " + inner->get_name(), inner);
        }
    }
    return commands;
}

std::string cases_for(const std::string& words, const CLI::App& command) {
    Words options;
    for (const CLI::Option* option : command.get_options()) {
        append(options, option->nonpositional() ? Words{option->get_name()} : Words{});
    }
    Words below;
    for (const CLI::App* inner : command.get_subcommands({})) {
        below.push_back(inner->get_name());
    }
    return formatted("        \"{} \"{}:-) choices=\"{}\" ;;\n", words, words.empty() ? "" : "*", join(options, " ")) +
           (below.empty() ? "" : formatted("        \"{} :\"*) choices=\"{}\" ;;\n", words, join(below, " ")));
}

std::string for_roff(std::string_view text) {
    return "\\&" +
           replace_all(replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq"), "\n",
                       "\n.br\n\\&") +
           "\n";
}

}  // namespace

std::string completion_script(const CLI::App& app) {
    std::string cases = cases_for("", app);
    for (const auto& [words, command] : commands_of(app)) {
        cases.insert(0, cases_for(words, *command));
    }
    return fill(templates::completion, {{"CASES", cases}});
}

std::string manual_page(const CLI::App& app) {
    std::string text;
    for (const auto& [words, command] : commands_of(app)) {
        text += formatted(".SS cukiln {}\n{}", words, for_roff(command->get_description() + "."));
        for (const CLI::Option* option : command->get_options()) {
            text += option == command->get_help_ptr()
                        ? ""
                        : formatted(".TP\n.B {}{}", for_roff(option->get_name()), for_roff(option->get_description()));
        }
        text += command->get_footer().empty() ? "" : ".PP\n" + for_roff(command->get_footer());
    }
    return fill(templates::manual, {{"VERSION", std::string(version())},
                                    {"COMMANDS", text},
                                    {"OPTIONS", replace_all(plan::options_help(), "-", "\\-")}});
}

}  // namespace cukiln::cli
