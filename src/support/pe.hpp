#pragma once

#include "support/text.hpp"

/// Reads and changes Windows' formats. Every offset is checked, so any bytes may be passed.
namespace cukiln::pe {

/// The names that a 64-bit DLL exports. None if it is not one.
Words exports_of(std::string_view dll);

/// Pads each section of an object that holds type information to the size that GCC gives it. GNU ld warns if two copies
/// differ in size. Anything but a plain x86-64 object comes back as it is.
std::string with_padded_type_info(std::string object);

}  // namespace cukiln::pe
