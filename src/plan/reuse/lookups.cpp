// The preprocessor reports its `#include` lines, but not what `__has_include` asked for. That is read from
// the source files, without regard to `#if`, which can only record too much.

#include "plan/reuse/lookups.hpp"

#include "slice/scanner.hpp"
#include "support/format.hpp"
#include "support/os.hpp"

namespace cukiln::plan {
namespace {

using slice::in_name;
using slice::skip_blanks;
using slice::skip_name;

/// The `#if`, `#elif` and `#define` lines of a file, each joined with its continuation lines.
Words conditions_and_macros(std::string_view text, bool& embeds) {
    Words lines;
    for (std::size_t at = 0; (at = text.find('#', at)) != std::string_view::npos; ++at) {
        const std::size_t word = skip_blanks(text, at + 1);
        const std::string_view directive = text.substr(word, skip_name(text, word) - word);
        embeds |= directive == "embed";
        if (!one_of(directive, {"if", "elif", "define"})) {
            continue;
        }
        std::string& line = lines.emplace_back();
        for (bool continues = true; continues && at < text.size();) {
            std::string_view part = text.substr(at, text.find('\n', at) - at);
            at += part.size() + 1;
            part = part.substr(0, part.find_last_not_of(" \t\r") + 1);
            continues = part.ends_with('\\');
            line += part.substr(0, part.size() - (continues ? 1 : 0));
            const std::size_t comment = line.rfind("/*");
            continues |=
                comment != std::string::npos && line.find("*/", comment) == std::string::npos && !line.contains("\"");
        }
        --at;
    }
    return lines;
}

struct Macro {
    std::string_view name;
    std::vector<std::string_view> parameters;
    std::size_t body = 0;
};

/// For a line that defines no macro, all is body.
Macro macro_of(std::string_view line) {
    const std::size_t word = skip_blanks(line, 1);
    if (!line.substr(word).starts_with("define")) {
        return {};
    }
    const std::size_t name = skip_blanks(line, skip_name(line, word));
    Macro macro{line.substr(name, skip_name(line, name) - name), {}, skip_name(line, name)};
    if (const std::size_t close = line.find(')', macro.body);
        line.substr(macro.body).starts_with('(') && close != std::string_view::npos) {
        macro.parameters = split(line.substr(macro.body, close - macro.body), "(, \t");
        macro.parameters.emplace_back("__VA_ARGS__");
        macro.body = close;
    }
    return macro;
}

class Observer {
public:
    Observer(const toolchain::HostCompiler& compiler, cache::Observations& observations)
        : compiler_(compiler), observations_(observations) {}

    void read(const std::string& path) {
        if (!read_.insert(path).second) {
            return;
        }
        bool embeds = false;
        std::ranges::move(conditions_and_macros(observations_.read(path), embeds), std::back_inserter(lines_));
        folders_.insert(path.substr(0, path.rfind('/') + 1));
        if (embeds) {
            observations_.spoil(formatted("{} uses #embed", path));
        }
    }

    void add_line(std::string line) { lines_.push_back(std::move(line)); }

    [[nodiscard]] const std::set<std::string>& names() const { return names_; }

    void look_up(const Include& include) {
        names_.insert(include.name);
        for (const std::string& path : candidates(include)) {
            if (observations_.probe(path) && !include.is_next) {
                read(path);  // `#pragma once` may have skipped it for being a copy of another file.
                return;
            }
        }
    }

    /// Follows `__has_include`, and each macro that passes its argument on to it.
    void look_up_questions() {
        std::vector<std::string_view> askers{"__has_include", "__has_include_next", "__has_embed"};
        for (std::size_t next = 0; next < askers.size(); ++next) {
            const std::string_view asker = askers[next];
            for (const std::string_view line : lines_) {
                for (std::size_t at = 0; (at = line.find(asker, at)) != std::string_view::npos; at += asker.size()) {
                    if (!in_name(line[at - 1]) && skip_name(line, at) == at + asker.size()) {
                        read_question(line, at, askers);
                    }
                }
            }
        }
    }

private:
    [[nodiscard]] Words candidates(const Include& include) const {
        if (fs::path(include.name).has_root_directory()) {
            return {include.name};
        }
        Words paths;
        if (include.beside) {
            paths.push_back(*include.beside + include.name);
        }
        for (const std::string& folder : include.beside || include.is_next ? compiler_.quote_folders : Words{}) {
            paths.push_back(folder + "/" + include.name);
        }
        for (const std::string& folder : compiler_.folders) {
            paths.push_back(folder + "/" + include.name);
        }
        return paths;
    }

    void read_question(std::string_view line, std::size_t at, std::vector<std::string_view>& askers) {
        const Macro macro = macro_of(line);
        if (at < macro.body) {
            return;
        }
        const std::size_t paren = skip_blanks(line, skip_name(line, at));
        const bool is_call = line.substr(paren).starts_with('(');
        const std::string_view argument = is_call ? line.substr(skip_blanks(line, paren + 1)) : "";
        const std::string_view word = argument.substr(0, skip_name(argument, 0));
        const bool passes_on =
            std::ranges::contains(macro.parameters, word) && trim(argument.substr(word.size())).starts_with(')');
        if (passes_on || (!is_call && !macro.name.empty())) {
            if (!std::ranges::contains(askers, macro.name)) {
                askers.push_back(macro.name);
            }
            return;
        }
        const bool is_quoted = argument.starts_with('"');
        const std::size_t close =
            is_quoted || argument.starts_with('<') ? argument.find(is_quoted ? '"' : '>', 1) : std::string_view::npos;
        if (close != std::string_view::npos && (is_quoted || macro.parameters.empty()) &&
            !line.contains("__has_embed")) {
            ask(std::string(argument.substr(1, close - 1)), is_quoted);
        } else if (is_call) {
            observations_.spoil(formatted("cukiln cannot tell which file this asks about: {}", line));
        }
    }

    /// A macro may ask from any file, so a quoted name is looked for beside each.
    void ask(const std::string& name, bool is_quoted) {
        for (const std::string& folder : is_quoted ? folders_ : std::set<std::string>{}) {
            observations_.probe(folder + name);
        }
        look_up({name, std::nullopt, true});
    }

    const toolchain::HostCompiler& compiler_;
    cache::Observations& observations_;
    std::set<std::string> read_;
    std::set<std::string> names_;
    std::set<std::string> folders_;
    Words lines_;
};

/// `pattern` has 9 for a digit and a for a letter.
bool matches(std::string_view text, std::size_t at, std::string_view pattern) {
    return at <= text.size() && std::ranges::equal(text.substr(at, pattern.size()), pattern, [](char c, char wanted) {
               return wanted == '9' ? is_digit(c) : wanted == 'a' ? in_name(c) : wanted == '?' || c == wanted;
           });
}

}  // namespace

Words compiler_variables(const Environment& environment, bool with_folder) {
    Words variables;
    for (const auto& [spelling, value] : environment) {
        const std::string name = os::is_windows ? upper_case(spelling) : spelling;
        if (one_of(name, {"PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "SOURCE_DATE_EPOCH",
                          "LANG", "LANGUAGE", "INCLUDES", "SYSTEM_INCLUDES", "CUDAFE_FLAGS", "PTXAS_FLAGS", "OCG_FLAGS",
                          "LD_LIBRARY_PATH", "LD_PRELOAD"}) ||
            starts_with_any(name, {"CUKILN_CLANG", "CUKILN_MSVC", "CUKILN_HOME", "NVCC", "NVVM", "CICC", "GCC_", "CCC_",
                                   "CLANG_", "LC_", "OMPI_C", "MPICH_C", "__NV"}) ||
            (with_folder && name == "PWD")) {
            variables.push_back(formatted("{}={}", name, value));
        }
    }
    return variables;
}

std::set<std::string> observe_preprocessor(const Inputs& inputs, const toolchain::HostCompiler& compiler,
                                           const Words& command, cache::Observations& observations) {
    Observer observer(compiler, observations);
    for (const InputFile& file : inputs.files) {
        observer.read(file.path);
    }
    for (const Include& include : inputs.includes) {
        observer.look_up(include);
    }
    observer.look_up({"stdc-predef.h", std::nullopt});
    for (std::size_t at = 1; at < command.size(); ++at) {
        if (command[at - 1] == "-include") {
            observer.look_up({command[at], ""});
        } else if (command[at - 1] == "-D" || command[at].starts_with("-D")) {
            std::string definition = command[at].substr(command[at - 1] == "-D" ? 0 : 2) + "=";
            observer.add_line("#define " + definition.replace(definition.find('='), 1, " "));
        }
    }
    observer.look_up_questions();
    for (const std::string& folder : compiler.missing_folders) {
        observations.expect_absent(folder);
    }
    return observer.names();
}

void observe_compiler(const toolchain::HostCompiler& compiler, cache::Observations& observations) {
    for (const std::string& path : compiler.searched_paths) {
        observations.probe(path);
    }
    for (const std::string& path : compiler.programs) {
        observations.use_stamp(path);
    }
}

bool has_clock_reading(std::string_view preprocessed) {
    for (std::size_t at = 0; (at = preprocessed.find('"', at)) != std::string_view::npos;) {
        ++at;
        if (matches(preprocessed, at, "99:99:99") || matches(preprocessed, at, "aaa ?9 9999") ||
            matches(preprocessed, at, "aaa aaa ?9 99:99:99")) {
            return true;
        }
    }
    return false;
}

}  // namespace cukiln::plan
