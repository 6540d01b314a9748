#pragma once

#include <set>
#include <string>
#include <string_view>

namespace cukiln::inspect {

/// What two builds of one source must agree on, as one line for each thing. Names of private scopes are evened out.
struct Contents {
    /// Each function's instructions and each data section, in every uncompressed cubin.
    std::set<std::string> gpu_code;
    /// One digest for each uncompressed PTX module.
    std::set<std::string> ptx;
    /// What the file exports, its shared variables, and how many initialisers it runs.
    std::set<std::string> host_symbols;
    /// Inline functions, their tables and undefined symbols. Which ones remain is up to the host optimiser.
    std::set<std::string> incidental_symbols;
};

/// `bytes` may be a cubin, PTX, a fatbin, an object, an archive, a library or a program.
Contents contents_of(std::string_view bytes);

struct Comparison {
    bool same = false;
    std::string report;
};

Comparison compare(const Contents& first, std::string_view first_label, const Contents& second,
                   std::string_view second_label);

}  // namespace cukiln::inspect
