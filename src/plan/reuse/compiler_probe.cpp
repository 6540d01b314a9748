// An entry has the compiler's report, and a digest of the programs and folders that the report rests on.

#include "plan/reuse/compiler_probe.hpp"

#include "plan/reuse/lookups.hpp"
#include "support/build_id.hpp"
#include "support/format.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::plan {
namespace {

using toolchain::HostCompiler;

/// Whether the report can change only with the programs and folders that it names. A wrapper may decide by anything,
/// and Clang by which GCCs are installed.
bool is_plain_gcc(const HostCompiler& compiler, const Words& words) {
    const auto reaches_further = [](const std::string& word) {
        // The report is silent about a folder that is a file for now.
        const std::optional<Stamp> named = stamp_of(word.starts_with("-I") ? word.substr(2) : word);
        return (named && !named->is_folder) || word.ends_with("=native") ||
               starts_with_any(word, {"@", "-B", "--prefix", "-wrapper", "-fplugin"});
    };
    return compiler.report.starts_with(formatted("Using built-in specs.\nCOLLECT_GCC={}\n", words[0])) &&
           std::ranges::none_of(std::span(words).subspan(1), reaches_further) &&
           !toolchain::is_script(compiler.programs.at(0));
}

/// Nothing if they may have changed since `start_ns`, when the report was true.
std::optional<std::string> foundations_of(const HostCompiler& compiler, std::int64_t start_ns) {
    Key key("foundations");
    for (const std::string& program : compiler.programs) {
        const std::optional<Stamp> stamp = stamp_of(program);
        if (!stamp || !stamp->is_settled_by(start_ns)) {
            return std::nullopt;
        }
        key.add("program", program).add("stamp", stamp->text());
    }
    // GCC leaves out a folder that is missing, or that is another one under a second name.
    std::map<std::uint64_t, std::size_t> numbers;
    for (const Words* folders : {&compiler.quote_folders, &compiler.folders, &compiler.repeated_folders}) {
        for (const std::string& folder : *folders) {
            const std::optional<Stamp> stamp = stamp_of(folder);
            if (!stamp || !stamp->is_folder) {
                return std::nullopt;
            }
            key.add("folder", std::to_string(numbers.try_emplace(stamp->inode, numbers.size()).first->second));
        }
    }
    const auto exists = [](const std::string& folder) { return stamp_of(folder).has_value(); };
    return std::ranges::any_of(compiler.missing_folders, exists) ? std::nullopt : std::optional(key.digest().hex());
}

}  // namespace

std::optional<HostCompiler> probe_compiler(Step preprocessor, const Environment& environment,
                                           const std::optional<cache::Store>& store) {
    Words& words = preprocessor.words;
    words.resize(words.size() - (preprocessor.output().empty() ? 1 : 3));  // The files.
    std::ranges::replace(words, "-c", "-E");
    while (preprocessor.has("-include")) {
        preprocessor.remove("-include", true);
    }
    if (!store) {
        return toolchain::probe_host_compiler(words, environment);
    }
    const std::int64_t start_ns = file_clock_ns();
    Key key("compiler's report");
    key.add("cukiln", build_id()).add("word", words).add("variable", compiler_variables(environment, false));
    if (const cache::Fields known = store->get(key.digest()).value_or(cache::Fields{}); known.size() == 2) {
        std::optional<HostCompiler> compiler = toolchain::read_compiler_report(words[0], known[0], environment);
        if (compiler && foundations_of(*compiler, start_ns) == known[1]) {
            return compiler;
        }
    }
    std::optional<HostCompiler> compiler = toolchain::probe_host_compiler(words, environment);
    if (compiler && is_plain_gcc(*compiler, words)) {
        if (const std::optional<std::string> foundations = foundations_of(*compiler, start_ns)) {
            store->put(key.digest(), cache::Fields{compiler->report, *foundations});
        }
    }
    return compiler;
}

std::optional<HostCompiler> probe_plan(const Plan& plan, const std::optional<cache::Store>& store) {
    auto step = std::ranges::find_if(plan.steps, [](const Step& candidate) {
        return candidate.tool == Tool::Preprocessor && candidate.has("-include");
    });
    step = step == plan.steps.end() ? plan.steps.begin() : step;
    const bool reads_source = step->tool == Tool::Preprocessor || step->tool == Tool::HostCompiler;
    return reads_source ? probe_compiler(*step, plan.environment, store) : std::nullopt;
}

}  // namespace cukiln::plan
