#pragma once

#include "kernels/interface.hpp"

namespace cukiln::kernels {

/// Each source's fatbin.
struct GpuCode {
    Words images;
    int oldest_driver = 0;  ///< As cuDriverGetVersion counts.
};

std::string header_text(const Interface& interface);

/// The whole library as one C99 file, which needs no header of ours.
std::string source_text(const Interface& interface, const GpuCode& code);

/// A C file that defines each function that `cuda_h` declares, and passes it on to a driver that it loads itself.
std::string driver_loader_text(std::string_view cuda_h);

}  // namespace cukiln::kernels
