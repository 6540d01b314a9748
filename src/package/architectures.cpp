#include "package/architectures.hpp"

#include <array>
#include <set>

#include "plan/command/dryrun.hpp"
#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln::package {
namespace {

struct Offer {
    std::string_view architectures;
    std::string_view toolkit;
};

// From `nvcc --list-gpu-code` of each toolkit. The first match is given.
constexpr auto offers = std::to_array<Offer>({
    {"50 52 53 60 61 62 70 72 101", "CUDA 12.9 has it; install that, and give its folder with --toolkit"},
    {"75 80 86 87 88 89 90 100 103 110 120 121", "CUDA 13.0 has it: cukiln sdk fetch 13.0, then --toolkit 13.0"},
    {"107", "CUDA 13.5 has it: cukiln sdk fetch 13.5, then --toolkit 13.5"},
});

/// `sm_90a` and `9.0a` both become `90a`.
std::string bare(std::string_view name) {
    const std::string lower = replace_all(lower_case(trim(name)), ".", "");
    return starts_with_any(lower, {"sm_", "compute_", "lto_"}) ? lower.substr(lower.find('_') + 1) : lower;
}

void check(std::string_view name, const std::vector<std::string_view>& valid, const Toolkit& toolkit) {
    const std::string number = std::to_string(leading_number(bare(name)));
    const bool is_well_formed = toolchain::is_architecture(bare(name));
    if (is_well_formed && std::ranges::contains(valid, "sm_" + number)) {
        return;
    }
    for (const Offer& offer : offers) {
        if (is_well_formed && std::ranges::contains(split(offer.architectures, " "), number)) {
            throw Error("CUDA {} cannot build for sm_{}. {}.", toolchain::text_of(toolkit.version), number,
                        offer.toolkit);
        }
    }
    throw Error("unknown architecture '{}'. CUDA {} has {}, and native, all and all-major.", name,
                toolchain::text_of(toolkit.version), join(valid, ", "));
}

std::string listing_of(const Toolkit& toolkit, const Environment& environment) {
    const Output said = plan::run_without_host_compiler(toolkit.nvcc, {"--list-gpu-code"}, {}, environment).output;
    return os::is_windows ? said.err : said.out;
}

}  // namespace

void check_architectures(const Words& values, const Toolkit& toolkit, const Environment& environment) {
    const std::string listing = values.empty() ? "" : listing_of(toolkit, environment);
    for (const std::string& value : values) {
        for (const std::string_view name : split(value, ",=[]\"\\ ")) {
            if (!one_of(name, {"arch", "code", "native", "all", "all-major"})) {
                check(name, split(listing, "\r\n"), toolkit);
            }
        }
    }
}

std::string native_architectures(const Toolkit& toolkit, const Environment& environment) {
    const std::string query = program_file((toolkit.programs / "__nvcc_device_query").string());
    const ProcessResult answer = stamp_of(query) ? run_process({query}, environment) : ProcessResult{};
    return answer.exit_code == 0 ? std::string(trim(answer.output.out)) : "";
}

Words architectures_in(std::string_view list, const Toolkit& toolkit, const Environment& environment) {
    const bool is_all = one_of(list, {"all", "all-major"});
    const std::string native = list.contains("native") ? native_architectures(toolkit, environment) : "none";
    if (native.empty()) {
        throw Error("--arch native needs a GPU and its driver, and this machine has none. Name one, as in --arch 90.");
    }
    const std::string names = is_all ? listing_of(toolkit, environment) : replace_all(list, "native", native);
    check_architectures(is_all ? Words{} : Words{names}, toolkit, environment);
    std::set<std::pair<int, std::string>> sorted;
    for (const std::string_view name : split(names, ", \r\n")) {
        sorted.emplace(leading_number(bare(name)), bare(name));
    }
    if (sorted.empty() || sorted.begin()->first == 0) {
        throw Error("--arch takes all, all-major, or a list such as 80,90; not '{}'.", list);
    }
    Words architectures;
    for (const auto& [number, name] : sorted) {
        if (list != "all-major" || architectures.empty() || number % 10 == 0) {
            architectures.push_back(name);
        }
    }
    return architectures;
}

Words options_for(const Words& architectures) {
    if (architectures.size() == 1) {
        return {"-arch=sm_" + architectures[0]};
    }
    Words options;
    for (const std::string& name : architectures) {
        options.push_back(formatted("-gencode=arch=compute_{0},code=sm_{0}", name));
    }
    options.push_back(formatted("-gencode=arch=compute_{0},code=compute_{0}", architectures.back()));
    return options;
}

Words architecture_options(std::string_view list, const Toolkit& toolkit, const Environment& environment) {
    return one_of(list, {"all", "all-major"}) ? Words{formatted("-arch={}", list)}
                                              : options_for(architectures_in(list, toolkit, environment));
}

}  // namespace cukiln::package
