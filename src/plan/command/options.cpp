#include "plan/command/options.hpp"

#include <array>
#include <charconv>

#include "plan/command/escape.hpp"
#include "plan/command/shell_words.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "toolchain/msvc.hpp"

namespace cukiln::plan {
namespace {

enum class Takes : std::uint8_t { Nothing, Text, Path, PathList };

struct Option {
    std::string_view names;  ///< Separated by spaces.
    Takes takes;
    void (*apply)(Invocation&, std::string_view name, const std::string& value) = nullptr;
    std::string_view help = {};
    bool shapes_output = false;  ///< Where it goes, or how it is compressed.
};

constexpr std::string_view own_prefix = "--cukiln-";

void bypass(Invocation& to, std::string_view name, const std::string& /*value*/) { to.bypass = name; }

template <auto Field, auto Value>
void set(Invocation& to, std::string_view /*name*/, const std::string& /*value*/) {
    to.*Field = Value;
}

template <auto Field>
void store(Invocation& to, std::string_view /*name*/, const std::string& value) {
    to.*Field = value;
}

template <auto Field>
void collect(Invocation& to, std::string_view /*name*/, const std::string& value) {
    for (const std::string_view item : split(value, ",")) {
        (to.*Field).emplace_back(item);
    }
}

/// nvcc hands these values to a shell.
template <auto Field>
void collect_words(Invocation& to, std::string_view /*name*/, const std::string& value) {
    append(to.*Field, split_option_text(replace_all(value, ",", " ")).value_or(Words{}));
}

void set_product(Invocation& to, std::string_view name, const std::string& /*value*/) {
    to.product = name;
    to.is_relocatable |= one_of(name, {"-dc", "--device-c"});
    to.bypass = one_of(name, {"-E", "--preprocess"}) ? name : to.bypass;
}

void set_engine(Invocation& to, std::string_view /*name*/, const std::string& value) {
    if (!one_of(value, {"nvidia", "clang"})) {
        throw Error("unknown engine '{}'. The engines are nvidia and clang.", value);
    }
    to.engine = value;
}

void set_host_compiler(Invocation& to, std::string_view /*name*/, const std::string& value) {
    to.host_compiler = value;
    if (fs::path(value).filename().string().contains("mingw32")) {
        to.platform.target = toolchain::Target::MinGW;
    }
}

void set_jobs(Invocation& to, std::string_view name, const std::string& value) {
    const char* const end = value.data() + value.size();
    if (value.empty() || std::from_chars(value.data(), end, to.jobs).ptr != end || to.jobs == 0) {
        throw Error("{} needs a whole number above zero, not '{}'.", name, value);
    }
}

// An option of nvcc's is listed if cukiln acts on it, or if it takes a value that must not be mistaken for an option or
// a file.
constexpr auto option_table = std::to_array<Option>({
    {"--cukiln-verify", Takes::Nothing, set<&Invocation::verify, true>,
     "also run plain nvcc, and fail if GPU code or host symbols differ"},
    {"--cukiln-no-slice", Takes::Nothing, set<&Invocation::slice, false>,
     "give every stage its whole input; nothing is cached"},
    {"--cukiln-no-cache", Takes::Nothing, set<&Invocation::cache, false>, "neither read nor write the cache"},
    {"--cukiln-explain", Takes::Nothing, set<&Invocation::explain, true>, "say what was rebuilt, and why"},
    {"--cukiln-graph", Takes::Nothing, set<&Invocation::print_graph, true>,
     "print the job graph instead of running it"},
    {"--cukiln-times", Takes::Nothing, set<&Invocation::print_times, true>,
     "print each job's time and the share of text that it kept"},
    {"--cukiln-trace", Takes::Path, store<&Invocation::trace_file>, "write a Chrome trace of the jobs"},
    {"--cukiln-log", Takes::Path, store<&Invocation::log_file>, "add the command's times to a file, for cukiln report"},
    {"--cukiln-jobs", Takes::Text, set_jobs, "run at most this many jobs at once"},
    {"--cukiln-target", Takes::Text,
     [](Invocation& to, std::string_view, const std::string& value) {
         to.platform.target = toolchain::parse_target(value);
         if (os::is_windows && !is_windows(to.platform.target)) {
             throw Error("on Windows, cukiln cannot build for {}. Run it on Linux for that.", value);
         }
     },
     "x86_64-linux-gnu, x86_64-windows-gnu or x86_64-windows-msvc"},
    {"--cukiln-engine", Takes::Text, set_engine, "nvidia, or clang, which Windows targets imply"},
    {"--cukiln-runtime", Takes::Text,
     [](Invocation& to, std::string_view, const std::string& value) {
         to.platform.msvc_runtime = toolchain::parse_msvc_runtime(value);
         to.names_runtime = true;
     },
     "MSVC's C runtime: MT, MD, MTd or MDd"},
    {"--cukiln-msvc-root", Takes::Path,
     [](Invocation& to, std::string_view, const std::string& value) { to.platform.msvc_root = value; },
     "the folder with MSVC's headers and libraries"},
    {"--cukiln-help", Takes::Nothing, set<&Invocation::print_help, true>, "list these options"},

    {"--output-file -o", Takes::Path, store<&Invocation::output>, "", true},
    {"--output-directory -odir", Takes::Path, store<&Invocation::output_folder>, "", true},
    {"--compiler-bindir -ccbin", Takes::Text, set_host_compiler},
    {"--generate-dependencies-with-compile -MD", Takes::Nothing, set<&Invocation::dependencies, DependencyMode::All>,
     "", true},
    {"--generate-nonsystem-dependencies-with-compile -MMD", Takes::Nothing,
     set<&Invocation::dependencies, DependencyMode::WithoutSystem>, "", true},
    {"--generate-dependency-targets -MP", Takes::Nothing, set<&Invocation::phony_targets, true>, "", true},
    {"--dependency-target-name -MT", Takes::Text, store<&Invocation::dependency_target>, "", true},
    {"--dependency-output -MF", Takes::Path, store<&Invocation::dependency_file>, "", true},
    {"--compress-mode -compress-mode", Takes::Text, nullptr, "", true},
    {"--no-compress -no-compress", Takes::Nothing, nullptr, "", true},
    {"--pre-include -include --include-path -I", Takes::PathList},
    {"--system-include -isystem", Takes::PathList, collect<&Invocation::system_folders>},
    {"--optimize -O", Takes::Text, store<&Invocation::optimisation>},
    {"--library-path -L", Takes::PathList, collect<&Invocation::library_folders>},
    {"--library -l", Takes::Text, collect<&Invocation::libraries>},
    {"--linker-options -Xlinker", Takes::Text, collect_words<&Invocation::linker_options>},
    {"--compiler-options -Xcompiler", Takes::Text, collect_words<&Invocation::host_compiler_options>},
    {"--x -x", Takes::Text, store<&Invocation::language>},
    {"--cudart -cudart", Takes::Text, store<&Invocation::cudart>},
    {"--relocatable-device-code -rdc", Takes::Text,
     [](Invocation& to, std::string_view, const std::string& value) { to.is_relocatable = value == "true"; }},
    {"--compile -c --device-c -dc --device-w -dw --shared -shared --lib -lib --link -link --device-link -dlink --ptx "
     "-ptx --cubin -cubin --fatbin -fatbin --optix-ir -optix-ir --ltoir -ltoir --preprocess -E",
     Takes::Nothing, set_product},
    {"--options-file -optf", Takes::Text, collect<&Invocation::option_files>},
    {"--gpu-architecture -arch --gpu-code -code --generate-code -gencode", Takes::Text,
     [](Invocation& to, std::string_view, const std::string& value) {
         to.depends_on_machine |= value == "native";
         to.architectures.push_back(value);
     }},

    {"--help -h --version -V --list-gpu-code -code-ls --list-gpu-arch -arch-ls", Takes::Nothing,
     [](Invocation& to, std::string_view name, const std::string&) {
         to.bypass = name;
         to.asks_about_nvcc = true;
     }},
    // These compile nothing, or want nvcc's intermediate files as it makes them.
    {"--dryrun -dryrun --verbose -v "
     "--generate-dependencies -M --generate-nonsystem-dependencies -MM --cuda -cuda --run -run --keep -keep "
     "--save-temps -save-temps --clean-targets -clean --objdir-as-tempdir -objtemp --source-in-ptx -src-in-ptx "
     "--relocatable-link -r --augment-host-linker-script -aug-hls --fdevice-syntax-only -fdevice-syntax-only -",
     Takes::Nothing, bypass},
    {"--time -time --fdevice-time-trace -fdevice-time-trace --host-linker-script -hls --input-drive-prefix -idp "
     "--dependency-drive-prefix -ddp --drive-prefix -dp",
     Takes::Text, bypass},

    {"--define-macro -D --undefine-macro -U --archive-options -Xarchive --ptxas-options -Xptxas --nvlink-options "
     "-Xnvlink -Xcudafe -Xcicc -Xfatbin --fatbin-options --run-args -run-args --entries -e --Werror -Werror "
     "--diag-error -diag-error --diag-suppress -diag-suppress --diag-warn -diag-warn --archiver-binary -arbin "
     "--libdevice-directory -ldir --keep-dir -keep-dir --frandom-seed -frandom-seed --optimization-info -opt-info "
     "--std -std --maxrregcount -maxrregcount --default-stream -default-stream --ftz -ftz "
     "--prec-div -prec-div --prec-sqrt -prec-sqrt --fmad -fmad --threads -t --machine -m --dopt -dopt --cudadevrt "
     "-cudadevrt --Ofast-compile -Ofc --split-compile -split-compile --ftemplate-depth -ftemplate-depth "
     "--ftemplate-backtrace-limit -ftemplate-backtrace-limit --target-directory -target-dir",
     Takes::Text},
});

bool has_name(const Option& option, std::string_view name) {
    for (std::size_t at = 0; (at = option.names.find(name, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + name.size();
        if ((at == 0 || option.names[at - 1] == ' ') && (end == option.names.size() || option.names[end] == ' ')) {
            return true;
        }
    }
    return false;
}

const Option* find_option(std::string_view name) {
    const auto* option =
        std::ranges::find_if(option_table, [&](const Option& candidate) { return has_name(candidate, name); });
    return option == option_table.end() ? nullptr : option;
}

std::string escaped(Takes takes, std::string value) {
    if (os::is_windows && takes >= Takes::Path) {
        std::ranges::replace(value, '\\', '/');
    }
    return takes == Takes::Path ? escape_path(value) : takes == Takes::PathList ? escape_path(value, "$`") : value;
}

/// `forward` is false for words that nvcc reads by itself, from a file or the environment.
void read_words(const Words& words, bool forward, Invocation& to) {
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        std::string_view name = std::string_view(word).substr(0, word.find('='));
        const Option* option = word.starts_with('-') && !name.contains(" ") ? find_option(name) : nullptr;
        std::size_t value_at = name.size() + 1;
        if (option == nullptr && starts_with_any(word, {"-I", "-L", "-D", "-l", "-O"}) &&
            !one_of(word, {"-lineinfo", "-lto"})) {
            name = name.substr(0, value_at = 2);
            option = find_option(name);
        }
        if (option == nullptr && word.starts_with(own_prefix)) {
            throw Error("unknown option {}. cukiln's own options are:\n{}", name, options_help());
        }
        const Takes takes = option != nullptr                                ? option->takes
                            : word.starts_with('-') || word.starts_with('@') ? Takes::Nothing
                                                                             : Takes::Path;
        const bool is_separate = option != nullptr && takes != Takes::Nothing && word == name && at + 1 < words.size();
        const std::size_t value_start = option == nullptr ? 0 : std::min(value_at, word.size());
        const std::string value = is_separate ? words[++at] : word.substr(value_start);
        if (option != nullptr && option->apply != nullptr) {
            option->apply(to, name, value);
        } else if (option == nullptr &&
                   (word.starts_with('@') || (word.starts_with("-o") && !word.starts_with("-optix")))) {
            to.bypass = word.substr(0, word[0] == '@' ? 1 : 2);
        }
        if (forward && !word.starts_with(own_prefix)) {
            const auto add = [&](Words& list, const std::string& text) {
                list.push_back(is_separate ? word : word.substr(0, value_start) + text);
                list.insert(list.end(), is_separate ? 1 : 0, text);
            };
            add(to.arguments, value);
            if (option == nullptr && takes == Takes::Path) {
                to.files.push_back(word);
            } else if (option == nullptr || (option->apply != set_product && !one_of(name, {"-o", "--output-file"}))) {
                add(to.options, value);
                if (!starts_with_any(name, {"-M", "--dependency-", "--generate-dependenc", "--generate-nonsystem"})) {
                    add(to.source_options, value);
                }
            }
            add(to.plan_arguments, escaped(takes, value));
            if (option == nullptr || !option->shapes_output) {
                add(to.input_arguments, value);
            }
        } else if (forward) {
            for (Words* list : {&to.options, &to.source_options}) {
                append(*list, is_separate ? Words{word, value} : Words{word});
            }
        }
    }
}

void read_text(std::string_view text, std::string_view source, Invocation& to) {
    if (const std::optional<Words> words = split_option_text(text)) {
        read_words(*words, false, to);
    } else {
        to.bypass = source;
    }
}

/// On Windows, MSVC is the default if there is one, as it is for nvcc.
void settle_windows_target(Invocation& to, const Environment& environment) {
    using toolchain::Target;
    const std::string compiler = program_name(to.host_compiler);
    const bool names_gnu = starts_with_any(compiler, {"gcc", "g++", "clang"}) && !compiler.starts_with("clang-cl");
    if (to.platform.target == Target::Linux) {
        const bool wants_msvc =
            !names_gnu &&
            (to.names_runtime || to.engine == "nvidia" || !to.platform.msvc_root.empty() ||
             (to.engine.empty() && (has_chosen_compiler(to, environment) || toolchain::find_msvc("", environment))));
        to.platform.target = wants_msvc ? Target::Msvc : Target::MinGW;
    }
    to.uses_msvc = to.platform.target == Target::Msvc && to.engine != "clang" && !names_gnu;
    // The slicer has never met Microsoft's headers.
    to.slice &= to.platform.target != Target::Msvc;
}

}  // namespace

bool passes_on(std::string_view option) {
    return (option.starts_with("-X") || option.ends_with("-options")) && !option.contains("=");
}

std::string host_compiler_for_nvcc(const Invocation& invocation, const Environment& environment) {
    const std::string named =
        invocation.host_compiler.empty() ? value_of(environment, "NVCC_CCBIN") : invocation.host_compiler;
    return named.empty() ? "gcc" : stamp_of(named).value_or(Stamp{}).is_folder ? named + "/gcc" : named;
}

bool has_chosen_compiler(const Invocation& invocation, const Environment& environment) {
    return !invocation.host_compiler.empty() || !value_of(environment, "NVCC_CCBIN").empty() ||
           search_program("cl", environment).found;
}

Invocation parse_invocation(const Words& arguments, const Environment& environment) {
    constexpr std::size_t most_option_files = 256;
    Invocation invocation;
    invocation.platform.msvc_root = value_of(environment, "CUKILN_MSVC_ROOT");
    read_text(value_of(environment, "CUKILN_FLAGS"), "CUKILN_FLAGS", invocation);
    read_text(value_of(environment, "NVCC_PREPEND_FLAGS"), "NVCC_PREPEND_FLAGS", invocation);
    read_words(arguments, true, invocation);
    read_text(value_of(environment, "NVCC_APPEND_FLAGS"), "NVCC_APPEND_FLAGS", invocation);
    for (std::size_t at = 0; at < invocation.option_files.size() && invocation.bypass.empty(); ++at) {
        const std::optional<std::string> text = try_read_file(invocation.option_files[at]);
        if (text && at < most_option_files) {
            read_text(*text, "--options-file", invocation);
        } else {
            invocation.bypass = "--options-file";
        }
    }
    if (os::is_windows) {
        settle_windows_target(invocation, environment);
    }
    if (invocation.engine == "nvidia" && invocation.uses_clang()) {
        throw Error("NVIDIA's front end cannot compile for {}{}. Leave the engine to cukiln, which uses Clang.",
                    toolchain::name_of(invocation.platform.target),
                    os::is_windows ? " with this compiler" : " from Linux");
    }
    return invocation;
}

void replace_host_compiler(Invocation& invocation, const std::string& compiler) {
    Words& words = invocation.plan_arguments;
    for (auto word = words.begin(); word != words.end();) {
        const bool is_separate = one_of(*word, {"-ccbin", "--compiler-bindir"}) && word + 1 != words.end();
        const bool is_joined = starts_with_any(*word, {"-ccbin=", "--compiler-bindir="});
        word = is_separate || is_joined ? words.erase(word, word + (is_separate ? 2 : 1)) : word + 1;
    }
    append(words, {"-ccbin", invocation.host_compiler = compiler});
}

Words arguments_for_comparison(const Invocation& invocation, const std::string& folder) {
    Words arguments = invocation.input_arguments;
    const bool is_named = !invocation.output.empty();
    arguments.insert(arguments.end(),
                     {"--no-compress", is_named ? "-o" : "-odir",
                      is_named ? folder + "/" + escape_path(fs::path(invocation.output).filename().string()) : folder});
    return arguments;
}

std::string options_help() {
    std::string text;
    for (const Option& option : option_table) {
        if (!option.help.empty()) {
            const std::string_view value = option.takes == Takes::Nothing ? ""
                                           : option.takes == Takes::Path  ? "=PATH"
                                                                          : "=VALUE";
            text += formatted("  {:<25}{}\n", formatted("{}{}", option.names, value), option.help);
        }
    }
    return text;
}

}  // namespace cukiln::plan
