#include "package/workshop.hpp"

#include "plan/compile.hpp"
#include "support/error.hpp"

namespace cukiln::package {
namespace {

constexpr const char* products = "products";

}  // namespace

Workshop::Workshop(const Request& asked, const Environment& variables)
    : request(asked),
      environment(variables),
      slots(variables, asked.invocation.jobs),
      is_relocatable(asked.invocation.is_relocatable),
      scratch_(plan::temporary_root(variables)) {
    fs::create_directory(file(products));
}

plan::StepResult Workshop::nvcc(const Words& arguments) {
    Words all = request.options;
    append(all, is_relocatable ? Words{"-rdc=true"} : Words{});
    append(all, arguments);
    plan::Invocation invocation = plan::parse_invocation(all, environment);
    invocation.scratch_folder = scratch_.path().string();
    plan::Outcome outcome = plan::compile(request.toolkit.nvcc, std::move(invocation), environment, slots);
    if (!outcome.nvcc_command.empty()) {
        const ProcessResult run = run_process(outcome.nvcc_command, environment);
        outcome.result.output += run.output;
        outcome.result.exit_code = run.exit_code;
    }
    return std::move(outcome.result);
}

plan::StepResult Workshop::nvcc(const std::string& action, const SourceFile& source, const std::string& output) {
    Words arguments{action, source.path, "-o", output};
    append(arguments, request.invocation.language.empty() ? Words{"-x", source.language} : Words{});
    return nvcc(arguments);
}

Words Workshop::clang_command() const {
    Words command{toolchain::find_clang(request.invocation.host_compiler, environment)};
    append(command, toolchain::clang_options(request.invocation.platform));
    return command;
}

void Workshop::require(const plan::StepResult& result, std::string_view task) {
    progress.say(result.output);
    if (result.exit_code != 0) {
        throw Error("{} failed, so {} was not written.", task, request.output.string());
    }
}

Environment Workshop::tool_environment() const {
    Environment variables = environment;
    use_temporary_folder(variables, scratch_.path().string());
    return variables;
}

void Workshop::run(const Words& command, std::string_view task) {
    const ProcessResult result = run_process(command, tool_environment());
    require({result.output, result.exit_code}, task);
}

std::string Workshop::product(const fs::path& name) { return file(products / name.filename()); }

void Workshop::deliver() {
    const fs::path folder = request.output.parent_path();
    std::vector<fs::path> made(fs::directory_iterator(file(products)), {});
    std::ranges::partition(made, [&](const fs::path& path) { return path.filename() != request.output.filename(); });
    create_folders(folder);
    for (const fs::path& path : companions) {
        const fs::path place = folder / path.filename();
        const fs::file_time_type time = fs::last_write_time(path);
        if (std::error_code ignored;
            fs::file_size(place, ignored) != fs::file_size(path) || fs::last_write_time(place, ignored) != time) {
            replace_with_copy(place, path);
            fs::last_write_time(place, time, ignored);
        }
    }
    for (const fs::path& path : made) {
        replace_with_copy(folder / path.filename(), path);
    }
}

}  // namespace cukiln::package
