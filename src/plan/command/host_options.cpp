#include "plan/command/host_options.hpp"

namespace cukiln::plan {
namespace {

HostMode mode_of(std::string_view word) {
    if (one_of(word, {"-S", "-fsyntax-only", "-v", "-H", "-###", "-P", "-C", "-CC", "-g3", "-ggdb3"}) ||
        starts_with_any(
            word, {"-M", "-Wp,-M", "-dD", "-dM", "-dI", "-dN", "-dU", "-fkeep-", "-femit-all-decls",
                   "-fdirectives-only", "-save-temps", "-fmodule", "-fno-implicit-", "-fpch-", "-finput-charset"})) {
        return HostMode::Unsupported;
    }
    if (starts_with_any(word, {"@",
                               "-B",
                               "-Wa,",
                               "-Xassembler",
                               "-Xclang",
                               "-Xpreprocessor",
                               "-specs",
                               "--specs",
                               "--config",
                               "-wrapper",
                               "-include",
                               "-imacros",
                               "--coverage",
                               "-coverage",
                               "-ftest-coverage",
                               "-fprofile",
                               "-fauto-profile",
                               "-fbranch-probabilities",
                               "-fcs-profile",
                               "-fcoverage",
                               "-fplugin",
                               "-fpass-plugin",
                               "-gsplit-dwarf",
                               "-fdump",
                               "-fstack-usage",
                               "-fcallgraph-info",
                               "-fopt-info",
                               "-fsave-optimization",
                               "-ftime-",
                               "-fmem-report",
                               "-flto",
                               "-emit-llvm",
                               "-fembed-",
                               "-fsanitize-blacklist",
                               "-fsanitize-ignorelist",
                               "-fsanitize-coverage-",
                               "-fxray",
                               "-fdiagnostics-format",
                               "-fdiagnostics-add-output",
                               "-fdiagnostics-set-output",
                               "-frecord-"})) {
        return HostMode::SideEffects;
    }
    const bool is_known_plain = one_of(word, {"-c", "-x", "-o", "-w", "-g0", "-pipe", "-pthread"}) ||
                                starts_with_any(word, {"-D",
                                                       "-U",
                                                       "-I",
                                                       "-O",
                                                       "-W",
                                                       "-m",
                                                       "-std=",
                                                       "-isystem",
                                                       "-iquote",
                                                       "-idirafter",
                                                       "-pedantic",
                                                       "-fPIC",
                                                       "-fpic",
                                                       "-fPIE",
                                                       "-fpie",
                                                       "-fvisibility",
                                                       "-fno-",
                                                       "-fexceptions",
                                                       "-frtti",
                                                       "-ffast-math",
                                                       "-ffp-",
                                                       "-funroll-",
                                                       "-fwrapv",
                                                       "-fstrict-",
                                                       "-fomit-",
                                                       "-fstack-protector",
                                                       "-fstack-clash",
                                                       "-fcf-protection",
                                                       "-ffunction-sections",
                                                       "-fdata-sections",
                                                       "-fdiagnostics-",
                                                       "-fmax-errors",
                                                       "-ftemplate-",
                                                       "-frandom-seed",
                                                       "-ftree-",
                                                       "-fpermissive"});
    return is_known_plain || !word.starts_with('-') ? HostMode::Plain : HostMode::Positions;
}

}  // namespace

bool is_plain_host_option(std::string_view word) { return mode_of(word) == HostMode::Plain; }

HostOptions classify_host_options(const std::vector<Step>& steps) {
    HostOptions options;
    for (const Step& step : steps) {
        if (step.tool != Tool::HostCompiler && step.tool != Tool::Preprocessor) {
            continue;
        }
        for (const std::string& word : step.words) {
            // nvcc passes these two to the preprocessor itself, and what they read shows in its output.
            const bool is_nvccs = step.tool == Tool::Preprocessor && one_of(word, {"-E", "-include"});
            if (const HostMode mode = is_nvccs ? HostMode::Plain : mode_of(word); mode > options.mode) {
                options.mode = mode;
                options.cause = word.substr(0, word.find('='));
            }
            options.depends_on_machine |= (word.starts_with("-m") && word.ends_with("=native")) || word == "-xHost";
        }
    }
    return options;
}

}  // namespace cukiln::plan
