#include "cli/commands.hpp"
#include "doctor/examination.hpp"
#include "inspect/summary.hpp"
#include "support/error.hpp"

namespace cukiln::cli {
namespace {

std::string bare_architecture(const std::string& name) {
    const std::string bare = replace_all(replace_all(lower_case(name), "sm_", ""), ".", "");
    if (leading_number(bare) < 10) {
        throw Error("'{}' is not a GPU architecture. Write one such as 86 or sm_90a.", name);
    }
    return bare;
}

}  // namespace

void inspect_command(const std::string& file, const Words& architectures, bool all_kernels, bool as_json) {
    inspect::Wanted wanted{{}, all_kernels || !architectures.empty()};
    std::ranges::transform(architectures, std::back_inserter(wanted.architectures), bare_architecture);
    const inspect::Json summary = inspect::summary_of(file, MappedFile(file).bytes(), wanted);
    print({as_json ? inspect::printed(summary) : inspect::text_of(summary), ""});
}

int doctor_command(const package::Choices& choices, const Words& arguments, const Words& gpus,
                   const std::string& driver, bool as_json) {
    const Environment environment = current_environment();
    const plan::Invocation invocation = plan::parse_invocation(arguments, environment);
    defer_interrupts();
    doctor::Examination examination;
    if (gpus.empty()) {
        doctor::examine_gpus(examination, environment);
    }
    for (const std::string& gpu : gpus) {
        examination.machine.gpus.push_back(leading_number(bare_architecture(gpu)));
    }
    if (!driver.empty()) {
        examination.machine.driver = toolchain::parse_version(driver);
        if (examination.machine.driver.size() != 2 || examination.machine.driver[0] > 99) {
            throw Error("--driver takes the CUDA version that nvidia-smi shows, such as 12.4; not '{}'.", driver);
        }
    }
    if (invocation.files.empty()) {
        doctor::examine_tools(examination, choices, arguments, environment);
    } else {
        examination.findings = inspect::check_files(invocation.files, examination.machine, environment);
    }

    inspect::Json json{{"parts", inspect::Json::array()}, {"findings", inspect::Json::array()}};
    std::string text;
    for (const auto& [role, what, why] : examination.parts) {
        json["parts"].push_back({{"role", role}, {"what", what}, {"why", why}});
        text += formatted("{:<15}{}\n{}", role, what, why.empty() ? "" : formatted("{:<15}({})\n", "", why));
    }
    for (const inspect::Finding& finding : examination.findings) {
        json["findings"].push_back(
            {{"check", finding.check}, {"file", finding.file}, {"problem", finding.problem}, {"fix", finding.fix}});
        text += "\n" + finding.text();
    }
    text += !examination.findings.empty() ? ""
            : invocation.files.empty()    ? "\nThese fit together: a small program compiles.\n"
                                          : "\nNo fault found in the files.\n";
    print({as_json ? inspect::printed(json) : text, ""});
    return examination.findings.empty() ? 0 : 1;
}

}  // namespace cukiln::cli
