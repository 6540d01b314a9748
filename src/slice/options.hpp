#pragma once

#include "slice/source.hpp"

namespace cukiln::slice {

/// Which of nvcc's two passes the text was preprocessed for.
enum class Side : std::uint8_t { Host, Device };

struct Options {
    Side side = Side::Host;
    IsToolkitFile is_toolkit_file;
    bool constexpr_runs_on_device = false;
    bool has_extended_lambdas = false;
    /// In relocatable code, a device function's static variables are emitted even if nothing calls it.
    bool keeps_unused_device_data = false;
    /// Clang works out what runs where from more than attributes, so no body is left out. Its device pass also has to
    /// see the host code that uses a device variable.
    bool for_clang = false;
    /// Whether the object describes its types, as with debug information or link-time optimisation.
    bool describes_types = false;
};

}  // namespace cukiln::slice
