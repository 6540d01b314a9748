#pragma once

#include <string>
#include <string_view>

/// Corrections to optimised device code, in LLVM's text.
namespace cukiln::plan {

/// Turns each small, 16-byte-aligned `memcpy` into a vector load and store. That is how Clang copies a
/// `float4`, and its back end would move it 8 bytes at a time, where nvcc moves 16.
std::string with_vector_copies(std::string_view ir);

/// In relocatable code, Clang renames a private variable once it has seen the host use it. Kernels that came earlier
/// still name the old one, which is defined nowhere. This gives them the new name.
std::string with_renamed_statics(std::string ir);

}  // namespace cukiln::plan
