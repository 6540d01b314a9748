#pragma once

#include "support/text.hpp"

/// Reads Windows' formats. Every offset is checked, so any bytes may be passed.
namespace cukiln::pe {

/// The names that a 64-bit DLL exports. None if it is not one.
Words exports_of(std::string_view dll);

/// The names in a library's index. None if it has no index.
Words symbols_of_library(std::string_view library);

}  // namespace cukiln::pe
