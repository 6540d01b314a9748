#include "toolchain/host_compiler.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/os.hpp"

namespace cukiln::toolchain {
namespace {

void add_program(const std::string& name, const Environment& environment, HostCompiler& compiler) {
    const ProgramSearch search = search_program(name, environment);
    append(compiler.searched_paths, search.candidates);
    if (search.found) {
        compiler.programs.push_back(search.path());
    }
}

}  // namespace

std::optional<HostCompiler> probe_host_compiler(Words words, Environment environment) {
    words.insert(words.end(), {"-v", "-w", os::null_device, "-o", os::null_device});
    environment["LC_ALL"] = "C";
    const ProcessResult result = run_process(words, environment);
    return result.exit_code == 0 ? read_compiler_report(words[0], result.output.err, environment) : std::nullopt;
}

std::optional<HostCompiler> read_compiler_report(const std::string& program, const std::string& report,
                                                 const Environment& environment) {
    HostCompiler compiler;
    add_program(program, environment, compiler);
    add_program("as", environment, compiler);
    Key identity("host compiler");
    Words* list = nullptr;
    bool complete = false;
    for (const std::string_view line : split(report, "\n")) {
        const std::size_t proper_end = std::min(line.find(" -E "), line.find(" -cc1 "));
        if (line.starts_with("#include ")) {
            list = line.starts_with("#include \"") ? &compiler.quote_folders : &compiler.folders;
        } else if (line == "End of search list.") {
            complete = true;
            break;
        } else if (list != nullptr) {
            list->emplace_back(line.substr(1));
        } else if (starts_with_any(line, {"ignoring nonexistent directory \"", "ignoring duplicate directory \""})) {
            Words& ignored = line.starts_with("ignoring n") ? compiler.missing_folders : compiler.repeated_folders;
            ignored.emplace_back(line.substr(0, line.size() - 1).substr(line.find('"') + 1));
        } else if (line.starts_with(' ') && proper_end != std::string_view::npos) {
            const std::string proper = replace_all(trim(line.substr(0, proper_end)), "\"", "");
            add_program(proper, environment, compiler);
            add_program((fs::path(proper).parent_path() / "as").string(), environment, compiler);
            for (const std::string_view word : split(line.substr(proper_end), " \"")) {
                if (starts_with_any(word, {"-m", "+", "l1-cache", "l2-cache"})) {
                    identity.add("processor", word);
                }
            }
        } else if (line.contains("oneAPI DPC++")) {
            compiler.is_intel = compiler.is_clang = true;
        } else if (line.contains(" version ")) {
            if (line.starts_with("gcc version ") || line.contains("clang version ")) {
                compiler.is_clang = line.contains("clang version ");
                compiler.major_version = leading_number(line.substr(line.find(" version ") + sizeof "version "));
            }
            identity.add("version", line);
        }
    }
    compiler.report = report;
    compiler.description = identity.digest();
    return complete ? std::optional(std::move(compiler)) : std::nullopt;
}

void require_mingw(const HostCompiler& compiler) {
    if (std::ranges::none_of(compiler.folders,
                             [](const std::string& folder) { return stamp_of(folder + "/_mingw.h").has_value(); })) {
        throw Error(
            "Clang does not find MinGW's headers. Install MinGW-w64, and put the folder that has "
            "x86_64-w64-mingw32-gcc.exe on PATH. Or install Visual Studio's C++ Build Tools.");
    }
}

}  // namespace cukiln::toolchain
