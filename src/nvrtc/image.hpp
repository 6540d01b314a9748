#pragma once

#include "cache/fields.hpp"
#include "nvrtc/compiler.hpp"

namespace cukiln::nvrtc {

/// What is cached of a compile that succeeded.
struct Image {
    std::string log;
    std::string cubin;
    std::string ptx;  ///< In place of the cubin, on a GPU that is newer than NVRTC. Otherwise empty.
    /// A line for each kernel: its symbol, a space, and for each parameter `f` if it is floating-point, `i` if it is an
    /// integer or a pointer, or `?`.
    std::string parameter_kinds;
    Words instance_symbols;
};

/// Nothing if the source does not compile or link. `log` gets the messages in either case.
std::optional<Image> build_image(Compiler& compiler, Job job, const Includes& includes, std::string& log);

/// The same on every machine that has this NVRTC. `installation` is its identity.
Digest image_key(const Digest& installation, const Includes& includes, std::string_view architecture);
cache::Fields fields_of(Image image);
std::optional<Image> image_of(std::optional<cache::Fields> fields);

/// Where `cukiln prepare` keeps images, below a folder that libcukiln looks in.
inline constexpr std::string_view prepared_folder = "cukiln-data/prepared";

}  // namespace cukiln::nvrtc
