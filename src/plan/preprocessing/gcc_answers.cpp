#include "plan/preprocessing/gcc_answers.hpp"

#include "plan/reuse/lookups.hpp"
#include "preprocess/preprocess.hpp"
#include "slice/scanner.hpp"
#include "support/build_id.hpp"
#include "support/error.hpp"
#include "templates.hpp"

namespace cukiln::plan {
namespace {

/// Libraries ask through macros of their own, some of which add the underscores.
Words questions_in(std::string_view text) {
    Words questions;
    const std::string lower = lower_case(text);
    for (const auto& [ending, asker] : {std::pair{"builtin(", "__has_builtin"},
                                        {"trait(", "__has_builtin"},
                                        {"has_attribute(", "__has_attribute"},
                                        {"cpp_attribute(", "__has_cpp_attribute"}}) {
        for (std::size_t at = 0; (at = lower.find(ending, at)) != std::string::npos;) {
            at += std::string_view(ending).size();
            const std::string_view name = text.substr(at, slice::skip_name(text, at) - at);
            if (!name.empty() && !is_digit(name[0]) && text[at + name.size()] == ')' && name == lower_case(name)) {
                append(questions, {formatted("{}({})", asker, name), formatted("{}(__{})", asker, name)});
            }
        }
    }
    return questions;
}

/// Each line of the template has an operator and its operands.
Words usual_questions() {
    Words questions;
    for (const std::string_view line : split(templates::usual_questions, "\n")) {
        const std::vector<std::string_view> words = split(line, " ");
        for (const std::string_view operand : std::span(words).subspan(1)) {
            questions.push_back(formatted("{}({})", words[0], operand));
        }
    }
    return questions;
}

/// With the builtin `__x`, CCCL asks about the feature `x`, if GCC has that operator.
Words features_named_as_builtins(const std::map<std::string, std::string>& answers) {
    constexpr std::string_view builtin = "__has_builtin(__";
    Words questions;
    for (const auto& [question, answer] : answers) {
        if (question.starts_with(builtin)) {
            questions.push_back("__has_feature(" + question.substr(builtin.size()));
        }
    }
    return questions;
}

}  // namespace

Key key_for_gcc(std::string_view purpose, const Build& build, const Words& command) {
    Key key(purpose);
    key.add("cukiln", build_id()).add("compiler", build.compiler_identity()).add("word", command);
    return key.add("environment", compiler_variables(build.plan.environment, false));
}

std::string predefined_macros(const Build& build, Words command, const std::string& scratch, exec::JobLog& log) {
    // With debug information, the answer names the working folder.
    const bool names_folder =
        std::ranges::any_of(command, [](const std::string& word) { return word.starts_with("-g"); });
    const std::string folder =
        names_folder ? value_of(build.plan.environment, "PWD") + fs::current_path().string() : "";
    const Digest key = key_for_gcc("predefined macros", build, command).add("folder", folder).digest();
    if (std::optional<cache::Fields> known = build.store ? build.store->get(key) : std::nullopt;
        known && !known->empty()) {
        return std::move(known->front());
    }
    write_file(build.path(scratch), preprocess::probe_source());
    append(command, {"-dD", scratch});
    ProcessResult run = build.run({Tool::Preprocessor, std::move(command)}, log);
    if (run.exit_code != 0 || !run.output.err.empty()) {
        throw Error("a message about the options");
    }
    if (build.store) {
        build.store->put(key, std::span(&run.output.out, 1));
    }
    return std::move(run.output.out);
}

GccAnswers::GccAnswers(const Build& build, Words command, std::string scratch, exec::JobLog& log)
    : build_(build),
      key_(key_for_gcc("answers", build, command).digest()),
      step_{Tool::Preprocessor, std::move(command)},
      log_(log) {
    append(step_.words, {"-P", "-w", "-undef", std::move(scratch)});
}

std::string GccAnswers::to(const std::string& question, std::string_view file) {
    if (!answers_.contains(question)) {
        load();
    }
    if (!answers_.contains(question)) {
        Words questions = questions_in(file);
        append(questions, answers_.empty() ? usual_questions() : Words{});
        append(questions, question.starts_with("__has_feature") ? features_named_as_builtins(answers_) : Words{});
        questions.push_back(question);
        if (!ask(questions) && !ask({question})) {
            throw Error("no answer to {}", question);
        }
    }
    return answers_.at(question);
}

void GccAnswers::load() {
    const cache::Fields fields = (build_.store ? build_.store->get(key_) : std::nullopt).value_or(cache::Fields{});
    for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
        answers_.try_emplace(fields[at], fields[at + 1]);
    }
}

bool GccAnswers::ask(const Words& questions) {
    write_file(build_.path(step_.words.back()), formatted("{}\n", join(questions, "\n")));
    const ProcessResult run = build_.run(step_, log_);
    const std::vector<std::string_view> answers = split(run.output.out, " \n");
    if (run.exit_code != 0 || answers.size() != questions.size()) {
        return false;
    }
    load();
    for (std::size_t at = 0; at < questions.size(); ++at) {
        answers_[questions[at]] = answers[at];
    }
    cache::Fields fields;
    for (const auto& [question, answer] : answers_) {
        append(fields, {question, answer});
    }
    if (build_.store) {
        build_.store->put(key_, fields);
    }
    return true;
}

}  // namespace cukiln::plan
