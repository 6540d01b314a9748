#include "package/request.hpp"

#include <array>

#include "package/architectures.hpp"
#include "package/flags.hpp"
#include "plan/command/inputs.hpp"
#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln::package {
namespace {

using toolchain::Target;

struct Ending {
    std::string_view text;
    OutputKind kind;
    bool on_linux;
    bool on_windows;
};

constexpr auto endings = std::to_array<Ending>({
    {".o", OutputKind::Object, true, true},
    {".obj", OutputKind::Object, false, true},
    {".a", OutputKind::StaticLibrary, true, true},
    {".lib", OutputKind::StaticLibrary, false, true},
    {".so", OutputKind::SharedLibrary, true, false},
    {".dll", OutputKind::SharedLibrary, false, true},
    {".exe", OutputKind::Program, false, true},
    {"", OutputKind::Program, true, false},
});

/// `libx.so.1.2` ends in `.so`.
const Ending* ending_of(const fs::path& file) {
    const std::string name = lower_case(file.filename().string());
    const std::string text = name.contains(".so.") ? ".so" : fs::path(name).extension().string();
    const auto* ending = std::ranges::find(endings, text, &Ending::text);
    return ending == endings.end() ? nullptr : ending;
}

std::string language_of(const fs::path& file) {
    const std::string ending = lower_case(file.extension().string());
    return ending == ".cu"                                                               ? "cu"
           : file.extension() == ".C" || one_of(ending, {".cpp", ".cc", ".cxx", ".c++"}) ? "c++"
           : ending == ".c"                                                              ? "c"
                                                                                         : "";
}

void add_input(const std::string& file, Request& request) {
    check_input(file, request.output);
    const Ending* ending = ending_of(file);
    const bool is_binary = ending != nullptr && ending->kind != OutputKind::Program;
    const std::string& forced = request.invocation.language;
    if (is_binary && ending->kind == OutputKind::Object) {
        request.objects.push_back(file);
    } else if (is_binary && request.kind >= OutputKind::SharedLibrary) {
        request.libraries.push_back(file);
    } else if (is_binary) {
        throw Error("the library {} cannot go into an object or a static library. Link it into the program instead.",
                    file);
    } else if (!forced.empty() || !language_of(file).empty()) {
        request.sources.push_back({file, forced.empty() ? language_of(file) : forced});
    } else {
        throw Error("cannot tell what {} is. Inputs end in .cu, .cpp, .cc, .cxx, .c, .o, .obj, .a, .lib, .so or .dll.",
                    file);
    }
}

void refuse_other_products(const plan::Invocation& invocation) {
    const bool is_implied = one_of(invocation.product, {"", "-c", "--compile", "-dc", "--device-c", "-dw", "--device-w",
                                                        "-shared", "--shared", "-lib", "--lib", "-link", "--link"});
    const std::string option = !is_implied                         ? invocation.product
                               : !invocation.output_folder.empty() ? "-odir"
                               : invocation.print_graph            ? "--cukiln-graph"
                               : invocation.verify                 ? "--cukiln-verify"
                               : one_of(invocation.bypass, {"", "-v", "--verbose", "--keep", "-keep"})
                                   ? ""
                                   : invocation.bypass;
    for (const std::string& word : invocation.host_compiler_options) {
        if (starts_with_any(word, {"--coverage", "-ftest-coverage", "-fprofile-arcs", "-gsplit-dwarf"})) {
            throw Error("{} puts files beside each object, and cukiln build keeps no objects. Use cukiln nvcc for it.",
                        word);
        }
    }
    if (!option.empty()) {
        throw Error(
            "{} has no place in cukiln build, where the output's name says what to make. Use cukiln nvcc for it.",
            option);
    }
}

}  // namespace

OutputKind kind_of(const fs::path& output, Target target) {
    const auto fits = [&](const Ending& ending) { return is_windows(target) ? ending.on_windows : ending.on_linux; };
    if (const Ending* ending = ending_of(output); ending != nullptr && fits(*ending) && output.has_filename()) {
        return ending->kind;
    }
    Words valid;
    for (const Ending& ending : endings) {
        if (fits(ending)) {
            valid.emplace_back(ending.text.empty() ? "none for a program" : ending.text);
        }
    }
    throw Error("cannot tell what to make of {} for {}. The endings are {}{}.", output.string(), name_of(target),
                join(valid, ", "), is_windows(target) ? "" : "; and for Windows .obj, .lib, .dll, .exe");
}

Target target_for(const std::string& named, const fs::path& output) {
    const Ending* ending = ending_of(output);
    return !named.empty()                                               ? toolchain::parse_target(named)
           : os::is_windows || (ending != nullptr && !ending->on_linux) ? Target::MinGW
                                                                        : Target::Linux;
}

void check_input(const std::string& file, const fs::path& output) {
    if (const std::optional<Stamp> stamp = stamp_of(file); !stamp || stamp->is_folder) {
        throw Error("there is no file {}.", file);
    }
    if (std::error_code ignored; fs::equivalent(file, output, ignored)) {
        throw Error("{} is both an input and the output. Give the output another name.", file);
    }
}

Words Choices::as_arguments() const {
    Words arguments;
    for (const auto& [name, value] : {std::pair{"target", target},
                                      {"engine", engine},
                                      {"runtime", msvc_runtime},
                                      {"msvc-root", msvc_root},
                                      {"jobs", jobs}}) {
        if (!value.empty()) {
            arguments.push_back(formatted("--cukiln-{}={}", name, value));
        }
    }
    return arguments;
}

std::string Request::library_name() const {
    const std::string name = output.filename().string();
    const std::string stem = name.contains(".so.") ? name.substr(0, name.find(".so.")) : output.stem().string();
    return stem.starts_with("lib") && stem.size() > 3 ? stem.substr(3) : stem;
}

fs::path Request::dependency_file() const {
    return invocation.dependency_file.empty() ? fs::path(output).replace_extension(".d")
                                              : fs::path(invocation.dependency_file);
}

std::string Request::dependency_target() const {
    return invocation.dependency_target.empty() ? plan::escaped_for_make(invocation.output)
                                                : invocation.dependency_target;
}

Request make_request(Choices choices, const Words& arguments, const Environment& environment) {
    const plan::Invocation given = plan::parse_invocation(arguments, environment);
    if (given.files.empty() || given.output.empty()) {
        throw Error("name the sources and the output, as in: cukiln build kernel.cu main.cpp -o app");
    }
    if (choices.target.empty() && !is_windows(given.platform.target) && is_windows(target_for("", given.output))) {
        choices.target = name_of(Target::MinGW);
    }
    Words all = choices.as_arguments();
    append(all, arguments);
    append(all, libcukiln_options(plan::parse_invocation(all, environment)));
    Request request{plan::parse_invocation(all, environment)};
    const plan::Invocation& invocation = request.invocation;
    refuse_other_products(invocation);
    if (!choices.msvc_runtime.empty() && request.target() != Target::Msvc) {
        throw Error("--runtime chooses MSVC's C runtime, so it needs --target {}.", name_of(Target::Msvc));
    }
    request.output = invocation.output;
    request.kind = kind_of(request.output, request.target());
    for (const std::string& file : invocation.files) {
        add_input(file, request);
    }
    if (request.kind == OutputKind::Object && is_windows(request.target()) && invocation.files.size() > 1) {
        throw Error("a Windows object holds one source. Name the output .lib or .a to gather several.");
    }

    request.toolkit = find_toolkit(choices.toolkit, invocation, environment);
    request.options = invocation.options;
    if (invocation.dependencies != plan::DependencyMode::None) {
        if (request.kind != OutputKind::Object || invocation.files.size() > 1) {
            throw Error("-MD needs one source, and an object as the output. Use cukiln nvcc for each source instead.");
        }
        create_folders(request.dependency_file().parent_path());
        append(request.options,
               invocation.dependency_file.empty() ? Words{"-MF", request.dependency_file().string()} : Words{});
        append(request.options,
               invocation.dependency_target.empty() ? Words{"-MT", request.dependency_target()} : Words{});
    }
    check_architectures(invocation.architectures, request.toolkit, environment);
    if (!choices.architectures.empty() || invocation.architectures.empty()) {
        append(request.options,
               architecture_options(choices.architectures.empty() ? "all-major" : choices.architectures,
                                    request.toolkit, environment));
    }
    if (invocation.architectures.empty() && choices.architectures.empty()) {
        request.options.emplace_back("-Wno-deprecated-gpu-targets");
    }
    if (request.kind != OutputKind::Program && !is_windows(request.target())) {
        request.options.emplace_back("-Xcompiler=-fPIC");
    }
    if (invocation.uses_msvc) {
        request.options.emplace_back("-Xcompiler=-FS");  // Files that are compiled at once share one debug database.
        const auto is_runtime = [](const std::string& word) {
            return starts_with_any(word, {"/MT", "/MD", "-MT", "-MD"});
        };
        if (!invocation.names_runtime && std::ranges::none_of(invocation.host_compiler_options, is_runtime)) {
            request.options.emplace_back("--cukiln-runtime=MD");
        }
    }
    return request;
}

}  // namespace cukiln::package
