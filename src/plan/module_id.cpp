#include "plan/module_id.hpp"

#include <fmt/format.h>

#include <cctype>

namespace cukiln::plan {

Digest module_digest(const Plan& plan, const Unit& unit, const Digest& content) {
    Words options = plan.steps[unit.device_passes.front().preprocess].stable_words();
    std::erase_if(options, [](const std::string& word) { return word.starts_with("-D__CUDA_ARCH"); });
    return Key("module id")
        .add("folder", fs::current_path().string())
        .add("option", options)
        .add("content", content)
        .digest();
}

std::string write_module_id(const Build& build, const Unit& unit, const Digest& content) {
    const Pass& pass = unit.device_passes.front();
    const Digest digest = module_digest(build.plan, unit, content);
    std::string name = fs::path(unit.source).filename().string();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    const std::string hex = digest.hex();
    std::string id = fmt::format("_{}_{}_{}_{}", hex.substr(0, 8), name.size(), name, hex.substr(8, 8));
    write_file(build.path(build.plan.steps[pass.compile].value("--module_id_file_name")), id);
    return id;
}

}  // namespace cukiln::plan
