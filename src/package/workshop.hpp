#pragma once

#include "package/request.hpp"
#include "plan/build.hpp"
#include "support/progress.hpp"

namespace cukiln::package {

/// Where one `cukiln build` does its work. Nothing reaches the user's folder before `deliver`.
class Workshop {
public:
    Workshop(const Request& asked, const Environment& variables);

    const Request& request;
    const Environment& environment;
    exec::Slots slots;
    Progress progress;
    bool is_relocatable;
    /// Files to go beside the output that are too large to copy for every build, such as NVIDIA's DLLs.
    std::vector<fs::path> companions;

    [[nodiscard]] std::string file(const fs::path& name) const { return (scratch_.path() / name).generic_string(); }

    /// As `cukiln nvcc` would run these arguments, after the request's own options.
    plan::StepResult nvcc(const Words& arguments);
    /// `action` is -c or -E.
    plan::StepResult nvcc(const std::string& action, const SourceFile& source, const std::string& output);
    /// Clang, with its options for the target.
    [[nodiscard]] Words clang_command() const;
    /// Shows a tool's messages, and throws if it failed.
    void require(const plan::StepResult& result, std::string_view task);
    /// With the scratch folder for temporary files.
    [[nodiscard]] Environment tool_environment() const;
    void run(const Words& command, std::string_view task);

    /// A place for a file that will go beside the output, or be it. `name` is its name there.
    std::string product(const fs::path& name);
    /// Copies the products into place, each one whole, and the output last.
    void deliver();

private:
    TemporaryFolder scratch_;
};

}  // namespace cukiln::package
