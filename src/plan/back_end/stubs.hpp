#pragma once

#include <optional>

#include "plan/back_end/ptx_pieces.hpp"

/// Changes to the launch stubs that cicc writes for the host compile.
namespace cukiln::plan {

/// Registers each kernel with the fatbin of its piece. Nothing if the stubs are not laid out as expected.
std::optional<std::string> with_pieces(std::string stubs, const Pieces& pieces);

/// A stub only lists its arguments for a launch that takes microseconds, so many of them are not worth optimising.
std::string made_cheap(const std::string& stubs);

/// For code that is only checked.
std::string no_stubs();

}  // namespace cukiln::plan
