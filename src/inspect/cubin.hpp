#pragma once

#include "support/elf.hpp"

namespace cukiln::inspect {

inline constexpr std::uint16_t cuda_machine = 190;

struct Kernel {
    std::string symbol;
    std::size_t code_bytes = 0;
    std::size_t registers = 0;
    std::size_t shared_bytes = 0;
    std::size_t stack_bytes = 0;  ///< For each thread: spilled registers, and arrays that are not in registers.
    std::vector<std::size_t> parameter_sizes;
    std::size_t spill_instructions = 0;  ///< Stores and loads.
};

struct Variable {
    std::string symbol;
    bool is_managed = false;
};

/// Machine code for one GPU.
struct Cubin {
    unsigned architecture = 0;
    std::vector<Kernel> kernels;
    std::vector<Variable> variables;
};

unsigned architecture_of(const elf::File& cubin);
Cubin read_cubin(const elf::File& file);

}  // namespace cukiln::inspect
