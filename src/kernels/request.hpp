#pragma once

#include "package/request.hpp"

namespace cukiln::kernels {

enum class Form : std::uint8_t { Source, Object, StaticLibrary, SharedLibrary };

/// A checked command line of `cukiln kernels`.
struct Request {
    /// For the GPU code, which is compiled in the same way for every target.
    package::Request compiling;
    Form form = Form::Source;
    bool is_for_windows = false;
    std::string prefix;
    Words architectures;
    fs::path header;
};

/// `arguments` are the sources, -o, and nvcc's options. An empty prefix is taken from the output's name.
Request make_request(const package::Choices& choices, const std::string& prefix, const Words& arguments,
                     const Environment& environment);

}  // namespace cukiln::kernels
