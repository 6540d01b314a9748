#include "doctor/examination.hpp"

#include "package/architectures.hpp"
#include "package/workshop.hpp"
#include "plan/compile.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"

namespace cukiln::doctor {
namespace {

constexpr std::string_view trial_source =
    "#include <vector>\n__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); }\n";

std::string why_toolkit(const package::Toolkit& toolkit, const package::Choices& choices,
                        const Environment& environment) {
    const auto is_under = [&](const std::string& folder) {
        return !folder.empty() && toolkit.nvcc.starts_with(folder);
    };
    if (!choices.toolkit.empty() || !value_of(environment, "CUKILN_NVCC").empty()) {
        return choices.toolkit.empty() ? "named by CUKILN_NVCC" : "named by --toolkit";
    }
    if (std::ranges::contains(path_folders(environment), fs::path(toolkit.nvcc).parent_path().string())) {
        return "the first nvcc on PATH";
    }
    for (const char* const variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (is_under(value_of(environment, variable))) {
            return formatted("under {}, as none is on PATH", variable);
        }
    }
    return is_under("/usr/local/cuda/") ? "in the usual folder, as none is on PATH"
                                        : "the newest that `cukiln sdk` has fetched";
}

Part host_compiler_of(const plan::Invocation& invocation, const package::Toolkit& toolkit,
                      const Environment& environment) {
    const std::string variable = value_of(environment, "NVCC_CCBIN");
    const std::string why = !invocation.host_compiler.empty() ? "named by -ccbin"
                            : !variable.empty()               ? "named by NVCC_CCBIN"
                                                              : "";
    if (invocation.uses_msvc) {
        return {"host compiler", "MSVC " + invocation.host_compiler,
                why.empty() ? "the newest Visual Studio, unless one is on PATH" : why};
    }
    const auto described = [&](const std::string& name) {
        const std::string version = run_process({name, "--version"}, environment).output.out;
        return formatted("{}, {}", trim(version.substr(0, version.find('\n'))),
                         search_program(name, environment).path());
    };
    if (invocation.uses_clang()) {
        return {"host compiler", described(toolchain::find_clang(invocation.host_compiler, environment)),
                "the Clang engine's, which Windows targets and --engine clang use"};
    }
    const std::string expected =
        search_program(plan::host_compiler_for_nvcc(invocation, environment), environment).path();
    std::error_code ignored;
    const bool is_expected =
        fs::equivalent(expected, search_program(toolkit.host_compiler, environment).path(), ignored);
    return {"host compiler", described(toolkit.host_compiler),
            !is_expected  ? "chosen by the script in nvcc's place, or by nvcc.profile"
            : why.empty() ? "nvcc's default, the first gcc on PATH"
                          : why};
}

void check_fit(Examination& examination, const package::Toolkit& toolkit, const Environment& environment) {
    const inspect::Machine& machine = examination.machine;
    if (!machine.driver.empty() && machine.driver[0] < toolkit.version.at(0)) {
        examination.findings.push_back(
            {"driver", "",
             formatted("the driver supports CUDA {}, and the toolkit is CUDA {}", toolchain::text_of(machine.driver),
                       toolchain::text_of(toolkit.version)),
             formatted("Update the driver, or build with a CUDA {} toolkit.", machine.driver[0])});
    }
    for (const int gpu : machine.gpus) {
        try {
            package::check_architectures({std::to_string(gpu)}, toolkit, environment);
        } catch (const Error& error) {
            examination.findings.push_back(
                {"gpu", "", formatted("the toolkit makes no machine code for sm_{}", gpu), error.what()});
        }
    }
}

}  // namespace

void examine_gpus(Examination& examination, const Environment& environment) {
    const auto ask = [&](const Words& words) {
        const ProcessResult result =
            search_program(words[0], environment).found ? run_process(words, environment) : ProcessResult{1};
        return result.exit_code == 0 ? result.output.out : "";
    };
    const std::string gpus =
        ask({"nvidia-smi", "--query-gpu=driver_version,compute_cap,name", "--format=csv,noheader"});
    const std::string overview = gpus.empty() ? "" : ask({"nvidia-smi"});
    const std::string_view after = from(overview, overview.find("CUDA"));
    examination.machine.driver = toolchain::parse_version(from(after, after.find_first_of("0123456789")).substr(0, 8));
    examination.parts.push_back(
        gpus.empty() ? Part{"driver", "none", "nvidia-smi is missing, or finds no GPU; building needs neither"}
                     : Part{"driver", formatted("{}, for CUDA {}", gpus.substr(0, gpus.find(',')),
                                                toolchain::text_of(examination.machine.driver))});
    for (const std::string_view line : split(gpus, "\r\n")) {
        if (const std::vector<std::string_view> fields = split(line, ","); fields.size() > 2) {
            const int architecture = leading_number(replace_all(trim(fields[1]), ".", ""));
            examination.parts.push_back({"GPU", formatted("{}, sm_{}", trim(fields[2]), architecture)});
            if (!std::ranges::contains(examination.machine.gpus, architecture)) {
                examination.machine.gpus.push_back(architecture);
            }
        }
    }
}

void examine_tools(Examination& examination, const package::Choices& choices, const Words& options,
                   const Environment& environment) {
    try {
        const TemporaryFolder scratch(plan::temporary_root(environment));
        const std::string source = (scratch.path() / "trial.cu").string();
        write_file(source, trial_source);
        Words arguments = options;
        append(arguments, {source, "-o", source + ".o", "--cukiln-no-cache"});
        package::Request request = package::make_request(choices, arguments, environment);
        request.options = request.invocation.options;
        const package::Toolkit& toolkit = request.toolkit;
        examination.parts.insert(
            examination.parts.begin(),
            {{"toolkit", formatted("CUDA {}, {}", toolchain::text_of(toolkit.version), toolkit.nvcc),
              why_toolkit(toolkit, choices, environment)},
             host_compiler_of(request.invocation, toolkit, environment)});
        check_fit(examination, toolkit, environment);
        package::Workshop workshop(request, environment);
        if (const plan::StepResult result = workshop.nvcc("-c", request.sources.at(0), source + ".o");
            result.exit_code != 0) {
            constexpr std::size_t shown = 1000;
            examination.findings.push_back(
                {"tools", "",
                 "the toolkit and the host compiler fail on a small program:\n" + result.output.err.substr(0, shown),
                 "Name another host compiler with -ccbin, or fetch a newer toolkit with `cukiln sdk fetch`."});
        }
    } catch (const Error& error) {
        examination.findings.push_back({"tools", "", "nothing can be built here", error.what()});
    }
}

}  // namespace cukiln::doctor
