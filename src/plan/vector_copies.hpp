#pragma once

#include <string>
#include <string_view>

namespace cukiln::plan {

/// Turns each small, 16-byte-aligned `memcpy` in LLVM's text into a vector load and store. That is how Clang copies a
/// `float4`, and its back end would move it 8 bytes at a time, where nvcc moves 16.
std::string with_vector_copies(std::string_view ir);

}  // namespace cukiln::plan
