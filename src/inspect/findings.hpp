#pragma once

#include "inspect/binary.hpp"
#include "support/process.hpp"

namespace cukiln::inspect {

struct Finding {
    std::string check;  ///< A fixed word, for programs.
    std::string file;   ///< The one at fault. Empty if it is about the machine.
    std::string problem;
    std::string fix;

    [[nodiscard]] std::string text() const;
};

/// Where the files are to run. What is empty is not checked.
struct Machine {
    std::vector<int> gpus;
    toolchain::Version driver;  ///< The newest CUDA that it supports.
};

/// What would keep the files from linking with each other.
std::vector<Finding> check_link(const std::vector<Binary>& binaries);

/// What would keep a file from starting, or its kernels from running.
std::vector<Finding> check_run(const Binary& binary, const Machine& machine, const Environment& environment);

/// Both, for the files at these paths.
std::vector<Finding> check_files(const Words& paths, const Machine& machine, const Environment& environment);

}  // namespace cukiln::inspect
