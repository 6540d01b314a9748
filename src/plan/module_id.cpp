#include "plan/module_id.hpp"

#include <cctype>

#include "support/format.hpp"

namespace cukiln::plan {

bool module_id_holds_path(const Plan& plan, const Unit& unit, const slice::Identity& content) {
    return !content.is_unique && plan.steps[unit.device_passes.front().compile].has("--device-c");
}

Digest module_digest(const Plan& plan, const Unit& unit, const slice::Identity& content) {
    const Pass& pass = unit.device_passes.front();
    const bool needs_path = module_id_holds_path(plan, unit, content);
    Step step = plan.steps[pass.preprocess];
    step.set_input(fs::path(unit.source).filename().string());
    Words options = step.stable_words();
    std::erase_if(options, [&](const std::string& word) {
        return word.starts_with("-D__CUDA_ARCH") || (!needs_path && word.find_first_of("/\\") != std::string::npos);
    });
    return Key("module id")
        .add("path", needs_path ? Words{fs::current_path().string(), unit.source} : Words{})
        .add("option", options)
        .add("content", content.digest)
        .digest();
}

std::string write_module_id(const Build& build, const Unit& unit, const slice::Identity& content) {
    const Pass& pass = unit.device_passes.front();
    const Digest digest = module_digest(build.plan, unit, content);
    std::string name = fs::path(unit.source).filename().string();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    const std::string hex = digest.hex();
    std::string id = formatted("_{}_{}_{}_{}", hex.substr(0, 8), name.size(), name, hex.substr(8, 8));
    write_file(build.path(build.plan.steps[pass.compile].value("--module_id_file_name")), id);
    return id;
}

}  // namespace cukiln::plan
