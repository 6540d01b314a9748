// The entry has a digest of the circumstances, the observations of the tools, the dry run, and the host compiler's
// description.

#include "plan/reuse/last_plan.hpp"

#include "plan/reuse/compiler_probe.hpp"
#include "plan/reuse/lookups.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::plan {

LastPlan::LastPlan(const cache::Store& store, const Digest& command, const Invocation& invocation,
                   const Environment& environment)
    : store_(store),
      invocation_(invocation),
      environment_(environment),
      key_(Key("last plan").add("command", command).digest()) {}

std::string LastPlan::circumstances() const {
    Key key("circumstances");
    key.add("argument", invocation_.plan_arguments);
    for (const auto& [name, value] : environment_) {
        // make names its jobserver in these, and a shell changes the others as it goes.
        if (!one_of(name, {"MAKEFLAGS", "MFLAGS", "OLDPWD", "_"})) {
            key.add("name", name).add("value", value);
        }
    }
    for (const std::string& file : invocation_.files) {
        std::error_code ignored;
        key.add("real path", fs::canonical(file, ignored).string());
    }
    return key.digest().hex();
}

std::optional<LastPlan::Recalled> LastPlan::recall() {
    const cache::Fields fields = store_.get(key_).value_or(cache::Fields{});
    if (fields.size() != 4 || fields[0] != circumstances_ || cache::first_change(fields[1])) {
        return std::nullopt;
    }
    std::optional<Plan> plan = plan_from_dry_run(fields[2], environment_);
    std::optional<toolchain::HostCompiler> compiler = plan ? probe_plan(*plan, store_) : std::nullopt;
    if (!plan || !compiler || compiler->description.hex() != fields[3]) {
        return std::nullopt;
    }
    is_current_ = true;
    return Recalled{std::move(*plan), std::move(*compiler)};
}

void LastPlan::keep(const std::string& nvcc, const Build& build, const cache::Observations& tools) const {
    // A script or another program in nvcc's place could choose its toolkit by anything.
    std::error_code ignored;
    const bool is_nvidias =
        !toolchain::is_script(nvcc) &&
        fs::equivalent(fs::path(nvcc).parent_path(), value_of(build.plan.environment, "_HERE_"), ignored);
    if (is_nvidias && !is_current_ && !build.invocation.uses_clang() && build.compiler && !build.plan.dry_run.empty() &&
        tools.spoiled().empty()) {
        store_.put(key_, cache::Fields{circumstances_, tools.serialize(), build.plan.dry_run,
                                       build.compiler->description.hex()});
    }
}

}  // namespace cukiln::plan
