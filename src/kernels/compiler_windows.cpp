#include "kernels/compiler.hpp"
#include "nvrtc/compiler.hpp"
#include "package/toolkit.hpp"
#include "plan/command/inputs.hpp"
#include "plan/compile.hpp"

namespace cukiln::kernels {
namespace {

nvrtc::Installation installation_of(const fs::path& programs) {
    std::optional<nvrtc::Installation> found = nvrtc::installation_in(programs.parent_path(), true);
    if (!found || found->packer.empty() || found->include_folders.empty()) {
        throw Error(
            "the toolkit in {} lacks NVRTC, nvFatbin or its headers. Run `cukiln sdk fetch`, or install CUDA 12.4 or "
            "later.",
            programs.parent_path().string());
    }
    return std::move(*found);
}

/// nvcc's options as NVRTC takes them: each in one word, and none about host code.
Words options_for_nvrtc(const Words& given) {
    Words options;
    for (const std::string& word : given) {
        if (word.starts_with('-') || options.empty()) {
            options.push_back(word);
        } else {
            options.back() += "=" + word;
        }
    }
    std::erase_if(options, [](const std::string& option) {
        return one_of(option, {"-g", "--debug"}) ||
               starts_with_any(option, {"-O", "--optimize", "-Xcompiler", "--compiler-", "-ccbin", "--expt-", "-expt-",
                                        "--extended-lambda", "-extended-lambda", "--cukiln-"});
    });
    for (std::string& option : options) {
        option = option.starts_with("-isystem") ? "-I" + option.substr(option.find('=')) : option;
    }
    return options;
}

nvrtc::Job job_for(const package::Workshop& workshop, const Unit& unit, const Words& options) {
    nvrtc::Job job{unit.source, nvrtc::read_source(unit.source)};
    job.options = options_for_nvrtc(workshop.request.options);
    append(job.options, {"--pre-include=" + unit.prelude, "--device-as-default-execution-space"});
    append(job.options, options);
    return job;
}

nvrtc::Compiler compiler_for(const package::Workshop& workshop) {
    return {installation_of(workshop.request.toolkit.programs), plan::temporary_root(workshop.environment)};
}

}  // namespace

package::Toolkit find_compiler(const std::string& named, const plan::Invocation& /*invocation*/,
                               const Environment& environment) {
    const std::string nvcc = package::nvcc_named(named, environment);
    const fs::path programs = fs::absolute(nvcc).parent_path();
    const nvrtc::Installation installation = installation_of(programs);
    return {
        nvcc, installation.version, programs, {fs::canonical(plain_name(installation.include_folders[0])).string()}};
}

plan::StepResult compile_description(package::Workshop& workshop, const Unit& unit, const std::string& architecture,
                                     const std::string& output) {
    nvrtc::Job job = job_for(workshop, unit, {"-G", "-w", "-DCUKILN_DESCRIBE"});
    job.architecture = architecture;
    const nvrtc::Compiled compiled = compiler_for(workshop).compile(job, nvrtc::find_includes(job), true);
    write_file(output, compiled.ptx);
    return {{"", compiled.log}, compiled.succeeded ? 0 : 1};
}

plan::StepResult compile_image(package::Workshop& workshop, const Unit& unit, const Words& architectures,
                               const std::string& output) {
    nvrtc::Job job = job_for(workshop, unit, {});
    const nvrtc::Includes includes = nvrtc::find_includes(job);
    std::vector<nvrtc::Compiled> all;
    for (const std::string& architecture : architectures) {
        job.architecture = architecture;
        if (!all.emplace_back(compiler_for(workshop).compile(job, includes)).succeeded) {
            return {{"", all.back().log}, 1};
        }
    }
    const Library packer(installation_of(workshop.request.toolkit.programs).packer);
    void* fatbin = nullptr;
    int status = packer.call("nvFatbinCreate", &fatbin, c_strings({"-compress-all"}).data(), std::size_t{1});
    for (std::size_t at = 0; at < all.size(); ++at) {
        status |= packer.call("nvFatbinAddCubin", fatbin, all[at].cubin.data(), all[at].cubin.size(),
                              architectures[at].c_str(), "");
    }
    const std::string& ptx = all.back().ptx;
    status |= packer.call("nvFatbinAddPTX", fatbin, ptx.c_str(), ptx.size() + 1, architectures.back().c_str(), "", "");
    std::size_t size = 0;
    status |= packer.call("nvFatbinSize", fatbin, &size);
    std::string image(size, '\0');
    status |= packer.call("nvFatbinGet", fatbin, image.data());
    packer.call("nvFatbinDestroy", &fatbin);
    write_file(output, image);

    std::string rule = "image : " + plan::escaped_for_make(unit.source);
    for (const auto& [path, text] : includes.files) {
        rule += " \\\n    " + plan::escaped_for_make(fs::path(path).generic_string());
    }
    write_file(output + ".d", rule + "\n");
    return {{"", all[0].log + (status == 0 ? "" : "nvFatbin cannot pack the GPU code.\n")}, status == 0 ? 0 : 1};
}

}  // namespace cukiln::kernels
