#include "plan/clang/clang_plan.hpp"

#include "plan/clang/clang_dialect.hpp"
#include "plan/clang/llvm_text.hpp"
#include "plan/module_id.hpp"
#include "slice/markers.hpp"
#include "support/error.hpp"
#include "support/os.hpp"
#include "toolchain/home.hpp"
#include "toolchain/sdk.hpp"

namespace cukiln::plan {
namespace {

using toolchain::Version;

/// The newest PTX that both the toolkit's ptxas and Clang 22 know.
int ptx_version(const Version& toolkit) {
    const Version newest = std::min(toolchain::newest_ptx(toolkit), Version{9, 0});
    return 10 * newest[0] + newest[1];
}

/// Clang's defaults are less exact than nvcc's, so each choice is spelled out.
Words arithmetic_options(const Step& cicc) {
    const bool exact_sqrt = cicc.value("-prec_sqrt") != "0";
    Words options{"-fno-fast-math",
                  cicc.value("-fmad") == "0" ? "-ffp-contract=off" : "-ffp-contract=fast",
                  cicc.value("-ftz") == "1" ? "-fgpu-flush-denormals-to-zero" : "-fno-gpu-flush-denormals-to-zero",
                  "-mllvm",
                  formatted("-nvvm-reflect-add=__CUDA_PREC_SQRT={:d}", exact_sqrt),
                  "-mllvm",
                  formatted("-nvptx-prec-sqrtf32={:d}", exact_sqrt)};
    if (cicc.value("-prec_div") == "0") {
        append(options, {"-mllvm", cicc.has("--gen_div_approx_ftz") ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1"});
    }
    return options;
}

/// As under nvcc, -O and -g are for the host alone.
Words optimiser_options(const Step& cicc) {
    if (cicc.has("-g")) {
        return {"-O0", "-g", "--cuda-noopt-device-debug"};
    }
    // Loops are unrolled whole or left to ptxas. Unrolling a large one in part makes ptxas slow, and its code spill.
    return {"-emit-llvm",
            "-O3",
            cicc.has("-generate-line-info") ? "-gline-directives-only" : "-g0",
            "-Wno-pass-failed",
            "-mllvm",
            "-unroll-max-count=1",
            "-mllvm",
            "-pragma-unroll-threshold=4096"};
}

/// Clang names things after its input file, so it reads the preprocessed text under the source's own name.
Words files_for(const Unit& unit, const std::string& text, const std::string& output) {
    const std::string source = fs::absolute(unit.source).generic_string();
    if (source.contains(";")) {
        throw Error("the Clang engine cannot compile {}, because its path has a semicolon. Rename it.", source);
    }
    return {"-Xclang", "-remap-file", "-Xclang", source + ";" + text, source, "-o", output};
}

/// What Clang wrote, with the line ends and the paths in line markers as it writes them on Linux.
std::string read_text(const std::string& path) {
    if (!os::is_windows) {
        return read_file(path);
    }
    const std::string original = replace_all(read_file(path), "\r\n", "\n");
    std::string text;
    for (std::string_view rest = original; !rest.empty();) {
        const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        text += slice::parse_marker(line) ? replace_all(line, R"(\\)", "/") : line;
        rest.remove_prefix(line.size());
    }
    return text;
}

/// An optimised device pass stops at LLVM's text, which is then improved and handed to the back end.
Words follow_up(const Step& step, const std::string& output) {
    if (step.tool == Tool::Preprocessor) {
        write_file(output, in_clang_dialect(read_text(output), step.has("--cuda-device-only")));
    }
    if (step.tool != Tool::DeviceCompiler || !step.has("-emit-llvm")) {
        return {};
    }
    write_file(output + ".ll", with_renamed_statics(with_vector_copies(read_text(output))));
    Words command{step.words[0],
                  "-cc1",
                  "-triple",
                  "nvptx64-nvidia-cuda",
                  "-target-cpu",
                  step.value("--offload-arch"),
                  "-target-feature",
                  step.value("--cuda-feature"),
                  "-ffp-contract=" + step.value("-ffp-contract"),
                  "-O3",
                  "-disable-llvm-passes",
                  "-disable-llvm-verifier",
                  "-no-integrated-as",
                  "-fno-dwarf-directory-asm",
                  "-S",
                  "-x",
                  "ir",
                  output + ".ll",
                  "-o",
                  output};
    for (auto word = step.words.begin(); (word = std::find(word, step.words.end(), "-mllvm")) != step.words.end();
         word += 2) {
        append(command, {word, word + 2});
    }
    return command;
}

class Retargeter {
public:
    Retargeter(Plan& plan, const Invocation& invocation, const Environment& environment)
        : plan_(plan),
          target_(invocation.platform.target),
          clang_{invocation.host_compiler},
          overlay_(toolchain::overlay_folder(environment) / "clang") {
        append(clang_, toolchain::clang_options(invocation.platform));
        last_folders_ = {"-idirafter", (overlay_ / "after").string()};
        // The Windows wheels have the same headers, and those for Direct3D and the libraries that were fetched.
        if (toolchain::is_windows(target_)) {
            append(last_folders_,
                   {"-idirafter",
                    (toolchain::sdk_folder({plan.toolkit, toolchain::System::Windows}, environment) / "include")
                        .string()});
        }
    }

    void retarget(Unit& unit) {
        const std::string module = plan_.steps[unit.device_passes[0].compile].value("--module_id_file_name");
        const Step first = plan_.steps[unit.device_passes[0].compile];
        if (!first.value("-olto").empty() || !first.output().ends_with(".ptx")) {
            throw Error(
                "the Clang engine cannot make NVIDIA's intermediate code, as for -dlto or -optix-ir. Leave that option "
                "out.");
        }
        // Clang makes a file's private names unique with this, which both passes have to agree on.
        unit_id_ = module_digest(plan_, unit, {}).hex();
        for (const Pass& pass : unit.device_passes) {
            const Step cicc = plan_.steps[pass.compile];
            Words words = retarget_preprocessor(plan_.steps[pass.preprocess], cicc, "--cuda-device-only");
            append(words, {"-S", formatted("--cuda-feature=+ptx{}", ptx_version(plan_.toolkit)), "-Xclang",
                           "-mlink-builtin-bitcode", "-Xclang", plan_.libdevice()});
            append(words, optimiser_options(cicc));
            append(words, arithmetic_options(cicc));
            append(words, files_for(unit, cicc.input(), cicc.output()));
            plan_.steps[pass.compile].words = std::move(words);
        }
        if (!unit.host) {
            return;
        }
        const HostSteps& host = *unit.host;
        Step& packer = plan_.steps[host.packer];
        const std::string fatbin = module + ".fatbin";
        packer.remove("--embedded-fatbin", true);
        packer.remove("--create", true);
        packer.words.push_back("--create=" + fatbin);

        Step& compile = plan_.steps[host.compile];
        Words words = retarget_preprocessor(plan_.steps[host.pass.preprocess], first, "--cuda-host-only");
        append(words, {"-c", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", fatbin});
        append(words, files_for(unit, plan_.steps[host.pass.preprocess].output(), compile.output()));
        compile.words = std::move(words);
        plan_.steps[host.pass.compile] = {Tool::Nothing, {"nothing"}};
        std::erase(unit.steps, host.pass.compile);
    }

    /// A step that compiles or preprocesses C or C++.
    void retarget_plain(Step& step) const {
        Words words = clang_;
        append(words, with_system_toolkit(Words(step.words.begin() + 1, step.words.end())));
        words.insert(words.begin() + 1, last_folders_.begin(), last_folders_.end());
        std::erase(words, "-Wno-psabi");
        step.words = std::move(words);
    }

    /// Returns the start of a command that compiles its output.
    Words retarget_preprocessor(Step& step, const Step& cicc, const std::string& side) const {
        Words common = clang_;
        // This version selects the launch and registration calls, which have not changed since.
        append(common, {side, "--offload-arch=" + replace_all(cicc.value("-arch"), "compute_", "sm_"), "-nocudainc",
                        "-nocudalib", "--no-offload-new-driver", "-Xclang", "-target-sdk-version=12.4",
                        "-Wno-unknown-cuda-version", "-Qunused-arguments",
                        cicc.has("--device-c") ? "-fgpu-rdc" : "-fno-gpu-rdc"});
        if (cicc.has("-fast-math")) {
            common.emplace_back("-fgpu-approx-transcendentals");
        }
        // nvcc accepts `#pragma unroll(4)`, and a device pass has no use for dllexport.
        append(common,
               {"-Wno-cuda-compat", side.contains("device") ? "-Wno-ignored-attributes" : "-Wignored-attributes"});
        append(common, {"-isystem", overlay_.string(), "-U__CUDA_ARCH_LIST__"});
        append(common,
               target_ == toolchain::Target::MinGW ? Words{"-isystem", (overlay_ / "mingw").string()} : Words{});

        const Words files{step.input(), "-o", step.output()};
        step.words.resize(step.words.size() - files.size());
        step.remove("-x", true);
        Words includes{"-include", "cukiln_clang.h"};
        for (auto word = step.words.begin() + 1; word != step.words.end(); ++word) {
            if (*word == "-include") {
                if (*++word != "cuda_runtime.h") {
                    append(includes, {"-include", *word});
                }
            } else if (!one_of(*word, {"-E", "-D__CUDACC__", "-D__NVCC__", "-DCUDA_DOUBLE_MATH_FUNCTIONS"}) &&
                       !starts_with_any(*word, {"-D__CUDA_ARCH__=", "-D__NVCC_DIAG", "-D__CUDACC_DEVICE_ATOMIC"})) {
                common.push_back(*word);
            }
        }
        step.words = common = with_system_toolkit(common);
        append(step.words, last_folders_);
        append(step.words, includes);
        append(step.words, {"-E", "-x", "cuda"});
        append(step.words, files);
        // Clang's driver cannot compile preprocessed CUDA as such, so it preprocesses the text again, with no macros.
        std::erase_if(common, [](const std::string& word) { return word.size() > 2 && word.starts_with("-D"); });
        for (auto define = common.begin(); (define = std::find(define, common.end(), "-D")) != common.end();) {
            define = common.erase(define, define + 2);
        }
        append(common, {"-undef", "-x", "cuda", "-cuid=" + unit_id_});
        // It spares macros these warnings, and can no longer tell what came from one.
        append(common, {"-Wno-parentheses-equality", "-Wno-self-assign", "-Wno-unused-value", "-Wno-gnu-line-marker"});
        return common;
    }

private:
    /// The toolkit's headers warn under any compiler but those that nvcc supports, so they become system headers.
    [[nodiscard]] Words with_system_toolkit(const Words& words) const {
        const std::string toolkit = value_of(plan_.environment, "INCLUDES");
        Words changed;
        for (const std::string& word : words) {
            const bool is_toolkit = word.starts_with("-I") && toolkit.contains('"' + word + '"');
            append(changed, is_toolkit ? Words{"-isystem", word.substr(2)} : Words{word});
        }
        return changed;
    }

    Plan& plan_;
    toolchain::Target target_;
    Words clang_;
    fs::path overlay_;
    Words last_folders_;
    std::string unit_id_;
};

}  // namespace

void retarget_to_clang(Plan& plan, std::vector<Unit>& units, const Invocation& invocation,
                       const Environment& environment) {
    if (!plan.toolkit.empty() && plan.toolkit < Version{12}) {
        throw Error("the Clang engine needs CUDA 12 or later, and this is CUDA {}. Fetch one with: cukiln sdk fetch",
                    toolchain::text_of(plan.toolkit));
    }
    Retargeter retargeter(plan, invocation, environment);
    std::vector<bool> is_done(plan.steps.size());
    for (Unit& unit : units) {
        retargeter.retarget(unit);
        for (const StepId id : unit.steps) {
            is_done[id] = true;
        }
    }
    for (StepId id = 0; id < plan.steps.size(); ++id) {
        Step& step = plan.steps[id];
        if (is_done[id] || step.tool == Tool::Nothing || step.tool == Tool::Dependencies) {
            continue;
        }
        if (step.tool == Tool::Preprocessor && step.has("-D__CUDACC__")) {
            const std::string named = step.value("-D__CUDA_ARCH__");
            const int architecture = leading_number(named.empty() ? step.value("-D__CUDA_ARCH_LIST__") : named) / 10;
            retargeter.retarget_preprocessor(step, {Tool::Other, {"", "-arch", formatted("sm_{}", architecture)}},
                                             "--cuda-host-only");
        } else if (step.tool == Tool::Preprocessor || step.tool == Tool::HostCompiler) {
            retargeter.retarget_plain(step);
        } else if (toolchain::is_windows(invocation.platform.target)) {
            throw Error("for Windows, the drop-in only compiles. Add -c, and link the objects with cukiln build.");
        }
    }
    plan.follow_up = follow_up;
}

}  // namespace cukiln::plan
