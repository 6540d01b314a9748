#include "plan/preprocessing/in_process.hpp"

#include "plan/preprocessing/gcc_answers.hpp"
#include "preprocess/preprocess.hpp"
#include "support/error.hpp"

namespace cukiln::plan {
namespace {

using preprocess::Owner;

/// The versions whose output has been compared with ours.
constexpr int oldest_gcc = 12;
constexpr int newest_gcc = 16;

/// Whether all that an option does to the preprocessor shows in the predefined macros.
bool acts_through_macros(std::string_view word) {
    if (starts_with_any(word,
                        {"-fno-dollars", "-fno-operator-names", "-fno-extended", "-fno-canonical", "-fno-hosted"})) {
        return false;
    }
    return one_of(word, {"-E", "-w", "-pthread", "-pipe", "-fopenmp"}) ||
           starts_with_any(word, {"-std=c++", "-std=gnu++", "-O", "-m", "-g", "-fsanitize=", "-funsigned-char",
                                  "-fsigned-char", "-fabi-"}) ||
           (word.starts_with("-f") && is_plain_host_option(word));
}

std::string_view warning_in(std::string_view word) { return word.substr(word.starts_with("-Werror=") ? 8 : 2); }

struct Options {
    Words for_questions;  ///< The compiler, and all but macros, folders, warnings and files.
    Words for_probe;      ///< The compiler, and all but folders and files.
    Words user_folders;
};

Options read_options(const Step& step, preprocess::Setup& setup) {
    Options options{{step.words[0]}, {step.words[0]}};
    bool is_pedantic = false;
    const std::size_t end = step.words.size() - 3;  // The source and the output come last.
    for (std::size_t at = 1; at < end; ++at) {
        const std::string& word = step.words[at];
        Words option{word};
        if (one_of(word, {"-D", "-U", "-I", "-isystem", "-include", "-x"})) {
            option.push_back(step.words[++at]);
        }
        if (word == "-include" || word.starts_with("--include=")) {
            setup.forced_includes.push_back(option.size() > 1 ? option[1] : word.substr(word.find('=') + 1));
            continue;
        }
        if (word == "-dI") {
            setup.reports_includes = true;
            continue;
        }
        append(options.for_probe, starts_with_any(word, {"-I", "-isystem"}) ? Words{} : option);
        if (word.starts_with("-I") && word != "-I-") {
            options.user_folders.push_back(option.size() > 1 ? option[1] : word.substr(2));
        } else if (word.starts_with("-W")) {
            const std::string_view warning = warning_in(word);
            is_pedantic = warning == "pedantic" || (is_pedantic && warning != "no-pedantic");
            setup.warns_of_comments |= one_of(warning, {"all", "comment", "comments"});
            setup.warns_of_undefined |= warning == "undef";
            if (warning == "missing-include-dirs" || (warning != "pedantic" && preprocess::may_overlook(warning))) {
                throw Error("{}", word);
            }
        } else if (acts_through_macros(word) || option == Words{"-x", "c++"}) {
            append(options.for_questions, option);
        } else if (!starts_with_any(word, {"-D", "-U", "-isystem"})) {
            throw Error("{}", word);
        }
    }
    return is_pedantic ? throw Error("-Wpedantic") : options;
}

/// -v lists the folders in order, and the system's come after those from -I.
std::vector<preprocess::Folder> folders_of(const toolchain::HostCompiler& compiler, const Words& user_folders,
                                           Owner of_c_headers) {
    const std::string& report = compiler.report;
    std::vector<preprocess::Folder> folders;
    for (const std::string& path : compiler.folders) {
        const bool is_users = (folders.empty() || folders.back().owner == Owner::User) &&
                              std::ranges::contains(user_folders, path) &&
                              !report.contains(formatted("directory \"{}\"\n  as it is a non-system", path));
        const bool is_libstdcxx = (path + "/").contains("/c++/") && !report.contains("-isystem " + path + " ");
        folders.push_back({path, is_users ? Owner::User : is_libstdcxx ? Owner::System : of_c_headers});
    }
    return folders;
}

/// Ubuntu's GCC adds -Wbidi-chars, whose characters cukiln's preprocessor refuses anyway.
bool may_change_preprocessing(std::string_view word) {
    if (word.starts_with("-W")) {
        const std::string_view warning = warning_in(word);
        return one_of(warning, {"all", "comment", "comments", "undef", "missing-include-dirs"}) ||
               (preprocess::may_overlook(warning) && !warning.starts_with("bidi-chars"));
    }
    return starts_with_any(word, {"-f", "-include", "-imacros", "-iquote", "-pedantic", "-trigraphs"}) &&
           !acts_through_macros(word) &&
           !starts_with_any(word, {"-fworking-directory", "-fasynchronous-", "-foffload-"});
}

/// A wrapper script may add options of its own, and GCC's driver gives some options other names.
bool has_hidden_options(std::string_view report, const Options& options) {
    const std::size_t proper = std::min(report.find(" -E -quiet "), report.size());
    const std::string_view command = report.substr(proper, report.find('\n', proper) - proper);
    const auto is_hidden = [&](std::string_view word) {
        return may_change_preprocessing(word) && !std::ranges::contains(options.for_probe, word);
    };
    return command.empty() || count_of(command, " -I ") != options.user_folders.size() ||
           std::ranges::any_of(split(command, " \""), is_hidden);
}

std::string run(const Build& build, const toolchain::HostCompiler& compiler, const Step& step, exec::JobLog& log) {
    preprocess::Setup setup{.gcc_version = compiler.major_version, .source = step.input()};
    const Options options = read_options(step, setup);
    for (const std::string_view variable : {"CPATH", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"}) {
        if (!value_of(build.plan.environment, variable).empty()) {
            throw Error("{}", variable);
        }
    }
    if (has_hidden_options(compiler.report, options)) {
        throw Error("options that the compiler adds");
    }
    const std::string scratch = step.output() + ".probe";
    setup.probe = predefined_macros(build, options.for_probe, scratch, log);
    setup.folders =
        folders_of(compiler, options.user_folders, setup.probe.contains("\" 1 3 4\n") ? Owner::SystemC : Owner::System);
    GccAnswers answers(build, options.for_questions, scratch, log);
    setup.ask = [&](const std::string& question, std::string_view text) { return answers.to(question, text); };
    setup.is_cancelled = interrupted;
    if (build.store) {
        Key key = key_for_gcc("recordings", build, options.for_probe);
        key.add("includes", setup.reports_includes ? "reported" : "");
        setup.memory = {&*build.store, key.digest(), build.start_ns};
    }
    auto [text, replayed_size] = preprocess::run(setup);
    if (replayed_size > 0) {
        log.notes.push_back(formatted("{}% recorded", 100 * replayed_size / text.size()));
    }
    if (build.plan.follow_up) {
        write_file(build.path(step.output()), text);
        build.plan.follow_up(step, build.path(step.output()));
        text = read_file(build.path(step.output()));
    }
    return std::move(text);
}

}  // namespace

std::optional<std::string> preprocess_in_process(const Build& build, const Step& step, exec::JobLog& log) {
    if (!build.compiler || build.compiler->is_clang || build.compiler->major_version < oldest_gcc ||
        build.compiler->major_version > newest_gcc) {
        return std::nullopt;
    }
    try {
        return run(build, *build.compiler, step, log);
    } catch (const Error& cause) {
        log.notes.push_back(formatted("by GCC, because of {}", cause.what()));
        return std::nullopt;
    }
}

}  // namespace cukiln::plan
