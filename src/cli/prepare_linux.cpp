#include "cli/commands.hpp"
#include "plan/compile.hpp"
#include "support/error.hpp"
#include "toolchain/home.hpp"

namespace cukiln::cli {

int run_preparation(const nvrtc::Preparation& preparation, const Environment& environment) {
    const fs::path program = toolchain::own_prefix() / "libexec/cukiln/prepare";
    if (!stamp_of(program)) {
        throw Error("{} is missing. Install all of cukiln, not the program alone.", program.string());
    }
    defer_interrupts();
    const TemporaryFolder scratch(plan::temporary_root(environment));
    write_file(scratch.path() / "preparation", preparation.serialize());
    Environment variables = environment;
    variables["TMPDIR"] = scratch.path().string();
    const ProcessResult result = run_process({program.string(), (scratch.path() / "preparation").string()}, variables);
    print(result.output);
    return result.exit_code;
}

}  // namespace cukiln::cli
