#pragma once

#include <optional>

#include "support/text.hpp"

/// Reads and changes Windows' formats. Every offset is checked, so any bytes may be passed.
namespace cukiln::pe {

/// A program, DLL, COFF object, or entry of an import library. It points into the bytes.
struct File {
    bool is_image = false;
    bool is_dll = false;
    bool is_whole = true;
    int bits = 64;
    std::vector<std::string_view> exports;  ///< For an object, what it defines for others.
    std::vector<std::string_view> imports;
    std::vector<std::string_view> dlls;  ///< Those that it loads when it starts, or later through delayed imports.
    std::string_view directives;         ///< For the linker.
};

/// Nothing if it is none of them.
std::optional<File> read(std::string_view bytes);

/// Pads each section of an object that holds type information to the size that GCC gives it. GNU ld warns if two copies
/// differ in size. Anything but a plain x86-64 object comes back as it is.
std::string with_padded_type_info(std::string object);

}  // namespace cukiln::pe
