#pragma once

#include <set>
#include <string>
#include <string_view>

namespace cukiln::inspect {

/// What two builds of one source must agree on, as one line for each thing. Names of private scopes are evened out.
struct Contents {
    std::set<std::string> gpu_code;  ///< Each function's instructions and each data section, in every uncompressed cubin.
    std::set<std::string> ptx;       ///< One digest for each uncompressed PTX module.
    std::set<std::string> host_symbols;
};

/// `bytes` may be a cubin, PTX, a fatbin, an object, an archive, a library or a program.
Contents contents_of(std::string_view bytes);

}  // namespace cukiln::inspect
