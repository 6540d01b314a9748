#include "plan/team/remote_job.hpp"

#include "plan/compile.hpp"
#include "plan/reuse/compiler_probe.hpp"
#include "plan/reuse/lookups.hpp"
#include "plan/team/team.hpp"
#include "plan/tool_memory.hpp"
#include "slice/scanner.hpp"
#include "support/build_id.hpp"
#include "support/error.hpp"
#include "support/os.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::plan {
namespace {

/// Lists with spaces between. A switch that ends in `*` may go on with letters, digits and `=+-_,.`.
struct Grammar {
    Tool tool;
    std::string_view switches;
    std::string_view with_word;  ///< Their value is such a word, or the name of the source, which is not opened.
    std::string_view with_file;  ///< Their value is in the work folder.
};

constexpr std::string_view front_end_switches =
    "--c++* --gnu_version=* --clang --clang_version=* --device-hidden-visibility --static-host-stub "
    "--display_error_number --promote_warnings --allow_managed --extended-lambda --expt-extended-lambda "
    "--relaxed_constexpr --device-c --m64 --parse_templates --simt-only -w --no_exceptions --pending_instantiations=* "
    "--diag_suppress=* --diag_error=* --diag_warning=* -m64 --no-version-ident -ftz=* -prec_div=* -prec_sqrt=* -fmad=* "
    "-fast-math --gen_div_approx_ftz -tused --device-syntax-only --unsigned_chars --debug_mode";
constexpr std::string_view front_end_words =
    "-arch --diag_suppress --diag_error --diag_warning --orig_src_file_name --orig_src_path_name --include_file_name "
    "-maxreg";
constexpr std::string_view front_end_files =
    "--gen_c_file_name --stub_file_name --gen_device_file_name --module_id_file_name -o -olto";

constexpr auto grammars = std::to_array<Grammar>({
    {Tool::FrontEnd, front_end_switches, front_end_words, front_end_files},
    {Tool::DeviceCompiler, front_end_switches, front_end_words, front_end_files},
    {Tool::Assembler, "-arch=* -m64 -O* -w --warning-as-error --compile-only -maxrregcount=* --fmad=* --warn-on-spills",
     "", "-o"},
    {Tool::HostCompiler,
     "-c -std=* -O* -w -W* -pedantic -m64 -mavx* -msse* -mfma -mf16c -mbmi* -march=x86-64* -fPIC -fpic -fPIE -fpie "
     "-fopenmp -pthread -fvisibility=* -fvisibility-inlines-hidden -fexceptions -fno-exceptions -fno-rtti "
     "-fno-strict-aliasing -fwrapv -fno-omit-frame-pointer -ffunction-sections -fdata-sections -fstack-protector* "
     "-ffast-math -fsyntax-only -fpreprocessed -fdirectives-only",
     "-x", "-o"},
});

bool is_plain_word(std::string_view word) {
    return std::ranges::all_of(word, [](char c) { return slice::in_name(c) || std::string_view("=+-,.").contains(c); });
}

bool is_listed(std::string_view list, std::string_view word) {
    return std::ranges::any_of(split(list, " "), [&](std::string_view item) {
        return item.ends_with('*') ? word.starts_with(item.substr(0, item.size() - 1)) && is_plain_word(word)
                                   : word == item;
    });
}

bool is_in_work_folder(std::string_view path) {
    return path.starts_with(formatted("{}/", work_folder)) && !path.contains("/..") && !path.contains("\"") &&
           !path.contains(",");
}

/// gcc, g++-13, x86_64-conda-linux-gnu-c++ and the like.
bool names_gcc(std::string_view name) {
    const std::string_view bare = name.substr(0, name.find_last_not_of("-0123456789") + 1);
    return is_plain_word(name) && one_of(bare.substr(bare.rfind('-') + 1), {"gcc", "g++", "c++", "cc"});
}

Tool tool_named(std::string_view name) {
    return name == "cicc"       ? Tool::DeviceCompiler
           : name == "cudafe++" ? Tool::FrontEnd
           : name == "ptxas"    ? Tool::Assembler
           : names_gcc(name)    ? Tool::HostCompiler
                                : Tool::Other;
}

/// Points the step at the first compiler of its name on PATH that is the client's, byte for byte.
bool use_same_compiler(Step& step, const Environment& environment, std::string_view wanted) {
    const std::optional<cache::Store> store = cache::Store::open(environment);
    for (const std::string& folder : path_folders(environment)) {
        const std::string path = formatted("{}/{}", folder, step.words[0]);
        const Step empty_pass{Tool::Preprocessor, {path, "-E", "-x", "c++", os::null_device}};
        const std::optional<toolchain::HostCompiler> compiler =
            is_program(path) ? probe_compiler(empty_pass, environment, store) : std::nullopt;
        std::string identities;
        for (const std::string& program : compiler ? compiler->programs : Words{}) {
            identities += content_identity(program, store);
        }
        if (compiler && identities == wanted) {
            step.words[0] = path;
            return true;
        }
    }
    return false;
}

/// Points the step and the environment at this machine's toolkit. False if its tool is not the client's.
bool use_same_toolkit(Step& step, Environment& environment, std::string_view wanted) {
    const std::optional<cache::Store> store = cache::Store::open(environment);
    // Only nvcc knows where its tools are: what is on PATH may be a script that starts it, as on Debian.
    Invocation question;
    question.plan_arguments = {"-cubin", "any.ptx"};
    const std::optional<Plan> plan = ask_for_plan(toolchain::find_nvcc("nvcc", environment), question, environment);
    if (!plan) {
        throw Error("its nvcc does not work");
    }
    environment = plan->environment;
    step.words[0] = search_program(step.words[0], environment).path();
    return content_identity(step.words[0], store) + content_identity(plan->libdevice(), store) == wanted;
}

cache::Fields run_job(RemoteJob job, Environment environment) {
    Step& step = job.step;
    const Words names = step.temporary_files();
    if (job.build_id != build_id()) {
        throw Error("it has another version of cukiln");
    }
    if (!suits_worker(step) || job.files.size() != names.size() ||
        (step.tool == Tool::HostCompiler && std::ranges::any_of(job.files, assembly_reads_files))) {
        throw Error("it does not run this command");
    }
    if (const std::string name = step.words[0];
        !(step.tool == Tool::HostCompiler ? use_same_compiler(step, environment, job.tools)
                                          : use_same_toolkit(step, environment, job.tools))) {
        throw Error("it has another {}", name);
    }
    const TemporaryFolder work(temporary_root(environment));
    use_temporary_folder(environment, work.path().string());
    const auto path = [&](std::string_view word) { return replace_all(word, work_folder, work.path().string()); };
    for (std::size_t at = 0; at < names.size(); ++at) {
        create_private_folders(fs::path(path(names[at])).parent_path());
        if (!job.files[at].empty()) {
            write_file(path(names[at]), job.files[at]);
        }
    }
    Words words;
    std::ranges::transform(step.words, std::back_inserter(words), path);
    const ProcessResult run = run_tool(step.tool, words, environment);
    if (run.exit_code != 0) {
        return {"failed", ""};
    }
    cache::Fields result{"ok", run.output.out, run.output.err, std::to_string(run.cpu_seconds)};
    for (std::size_t at = 0; at < names.size(); ++at) {
        const bool is_wanted = job.files[at].empty() &&
                               (step.tool != Tool::DeviceCompiler || names[at] != step.value("--gen_c_file_name"));
        const std::string bytes = is_wanted ? try_read_file(path(names[at])).value_or("") : "";
        result.push_back(writes_text(step, names[at]) ? replace_all(bytes, work.path().string(), remote_work_folder)
                                                      : bytes);
    }
    return result;
}

}  // namespace

std::string RemoteJob::serialize() const {
    return cache::encode_entry({}, Words{build_id, cache::pack(step.words), tools, cache::pack(files)});
}

std::optional<RemoteJob> RemoteJob::parse(std::string_view bytes) {
    const cache::Fields fields = cache::decode_entry({}, bytes).value_or(cache::Fields{});
    const Words words = fields.size() == 4 ? cache::unpack(fields[1]).value_or(Words{}) : Words{};
    if (words.empty()) {
        return std::nullopt;
    }
    return RemoteJob{fields[0], {tool_named(words[0]), words}, fields[2], cache::unpack(fields[3]).value_or(Words{})};
}

bool suits_worker(const Step& step) {
    const auto* grammar = std::ranges::find(grammars, tool_named(step.words[0]), &Grammar::tool);
    if (grammar == grammars.end() || grammar->tool != step.tool ||
        (step.tool == Tool::HostCompiler && !(step.has("-fpreprocessed") && step.has("-c")))) {
        return false;
    }
    for (std::size_t at = 1; at < step.words.size(); ++at) {
        const std::string& word = step.words[at];
        const std::string_view value = at + 1 < step.words.size() ? step.words[at + 1] : std::string_view("/");
        // cudafe++ only writes an #include for this one.
        const bool takes_word =
            is_listed(grammar->with_word, word) || (step.tool == Tool::FrontEnd && word == "--stub_file_name");
        const bool passes_on = starts_with_any(word, {"-Wa,", "-Wl,", "-Wp,"});
        if (takes_word ? !(is_plain_word(value) || word.starts_with("--orig_src")) ||
                             (word == "-x" && value != "c++") || starts_with_any(value, {"-", "@", work_folder})
            : is_listed(grammar->with_file, word)
                ? !is_in_work_folder(value)
                : passes_on || !(is_listed(grammar->switches, word) || is_in_work_folder(word))) {
            return false;
        }
        at += takes_word || is_listed(grammar->with_file, word) ? 1U : 0U;
    }
    return true;
}

cache::Fields work_on(std::string_view job, const Environment& environment) {
    try {
        std::optional<RemoteJob> parsed = RemoteJob::parse(job);
        return parsed ? run_job(std::move(*parsed), environment) : cache::Fields{"failed", "it cannot read the job"};
    } catch (const Error& error) {
        return {"failed", error.what()};
    }
}

}  // namespace cukiln::plan
