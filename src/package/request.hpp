#pragma once

#include "package/toolkit.hpp"

namespace cukiln::package {

enum class OutputKind : std::uint8_t { Object, StaticLibrary, SharedLibrary, Program };

/// The options of `cukiln build` and its kin that nvcc does not have.
struct Choices {
    std::string target;
    std::string architectures;
    std::string engine;
    std::string toolkit;
    std::string msvc_runtime;
    std::string msvc_root;
    std::string jobs;

    /// As the drop-in spells them.
    [[nodiscard]] Words as_arguments() const;
};

struct SourceFile {
    std::string path;
    std::string language;  ///< As for nvcc's -x.
};

/// A checked command line of `cukiln build`.
struct Request {
    plan::Invocation invocation;
    Toolkit toolkit;
    fs::path output;
    OutputKind kind = OutputKind::Program;
    std::vector<SourceFile> sources;
    Words objects;
    Words libraries;  ///< Those given as files.
    Words options;    ///< For every call of nvcc.

    [[nodiscard]] toolchain::Target target() const { return invocation.platform.target; }
    /// The output's name, less `lib` and its ending.
    [[nodiscard]] std::string library_name() const;
    /// Where -MD writes its rule, and whom the rule is for.
    [[nodiscard]] fs::path dependency_file() const;
    [[nodiscard]] std::string dependency_target() const;
};

/// What the output's ending asks for. One that the target lacks is an error.
OutputKind kind_of(const fs::path& output, toolchain::Target target);
/// The target that is named, or else the one that the output's ending implies.
toolchain::Target target_for(const std::string& named, const fs::path& output);
/// Throws unless it is a file, and not the output.
void check_input(const std::string& file, const fs::path& output);

/// `arguments` are the files, -o, and nvcc's options.
Request make_request(Choices choices, const Words& arguments, const Environment& environment);

}  // namespace cukiln::package
