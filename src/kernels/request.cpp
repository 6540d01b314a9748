#include "kernels/request.hpp"

#include "kernels/c_types.hpp"
#include "kernels/compiler.hpp"
#include "package/architectures.hpp"
#include "package/export_header.hpp"
#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln::kernels {
namespace {

void refuse_unfit_options(const plan::Invocation& invocation) {
    const std::string option = !invocation.product.empty()         ? invocation.product
                               : !invocation.bypass.empty()        ? invocation.bypass
                               : !invocation.output_folder.empty() ? "-odir"
                               : !invocation.libraries.empty()     ? "-l"
                               : invocation.engine == "clang" || (invocation.uses_clang() && !os::is_windows)
                                   ? "the Clang engine"
                                   : "";
    if (!option.empty()) {
        throw Error("{} has no place in cukiln kernels, where NVIDIA's compiler makes what the output's name says.",
                    option);
    }
    if (invocation.is_relocatable || std::ranges::contains(invocation.options, "-dlto")) {
        throw Error(
            "each source of a kernel library is compiled by itself. To share device code, #include one in another.");
    }
    if (!invocation.architectures.empty()) {
        throw Error("give a kernel library's GPUs with --arch, as in: --arch 80,90");
    }
}

std::string prefix_for(const std::string& given, const package::Request& request) {
    const std::string name = c_name_of(given.empty() ? request.library_name() : given);
    if (name.empty() || is_digit(name[0]) || name.starts_with('_') || name == "cukiln" ||
        (!given.empty() && name != given)) {
        throw Error("'{}' cannot start the names of C functions. Choose a prefix of letters and digits with --prefix.",
                    given.empty() ? request.library_name() : given);
    }
    return name;
}

}  // namespace

Request make_request(const package::Choices& choices, const std::string& prefix, const Words& arguments,
                     const Environment& environment) {
    Words all = package::Choices{.jobs = choices.jobs}.as_arguments();
    append(all, arguments);
    Request request{{plan::parse_invocation(all, environment)}};
    package::Request& compiling = request.compiling;
    const plan::Invocation& invocation = compiling.invocation;
    if (invocation.files.empty() || invocation.output.empty()) {
        throw Error("name the sources and the output, as in: cukiln kernels saxpy.cu -o libsaxpy.a");
    }
    refuse_unfit_options(invocation);
    compiling.output = invocation.output;
    if (lower_case(compiling.output.extension().string()) != ".c") {
        const toolchain::Target target = package::target_for(choices.target, compiling.output);
        const package::OutputKind kind = package::kind_of(compiling.output, target);
        if (kind == package::OutputKind::Program) {
            throw Error("a kernel library's name ends in .a, .lib, .so, .dll, .o, .obj or .c, which {} does not.",
                        invocation.output);
        }
        if (os::is_windows && !is_windows(target)) {
            throw Error(
                "on Windows, a kernel library for Linux can only be a .c file. Name the output so, and compile it "
                "there.");
        }
        request.is_for_windows = is_windows(target);
        request.form = kind == package::OutputKind::Object          ? Form::Object
                       : kind == package::OutputKind::StaticLibrary ? Form::StaticLibrary
                                                                    : Form::SharedLibrary;
    }
    for (const std::string& file : invocation.files) {
        package::check_input(file, compiling.output);
        if (!one_of(lower_case(fs::path(file).extension().string()), {".cu", ".cuh"}) && invocation.language != "cu") {
            throw Error("a kernel library is made of .cu files, and {} is not one. If it is CUDA, add -x cu.", file);
        }
        compiling.sources.push_back({file, "cu"});
    }
    request.prefix = prefix_for(prefix, compiling);
    request.header = compiling.output.parent_path() / (compiling.library_name() + ".h");
    if (package::is_users_file(request.header)) {
        throw Error("the library's header would replace your {}. Build into another folder, or under another name.",
                    request.header.string());
    }
    if (request.form == Form::Source && package::is_users_file(compiling.output)) {
        throw Error("{} is a source file of yours. Give the output another name.", invocation.output);
    }
    compiling.toolkit = find_compiler(choices.toolkit, invocation, environment);
    compiling.options = invocation.source_options;
    request.architectures = package::architectures_in(
        choices.architectures.empty() ? "all-major" : choices.architectures, compiling.toolkit, environment);
    return request;
}

}  // namespace cukiln::kernels
