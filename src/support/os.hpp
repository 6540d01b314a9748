#pragma once

#include <string_view>

/// Facts about the system that cukiln itself runs on, whatever it builds for.
namespace cukiln::os {

extern const bool is_windows;
extern const std::string_view slashes;         ///< Each separates the parts of a path.
extern const std::string_view list_separator;  ///< Between the folders of PATH.
extern const std::string_view program_ending;  ///< Of a program's file.
extern const char* const null_device;          ///< Reads as an empty file.
extern const char* const temporary_variable;   ///< Names the folder for temporary files.
extern const char* const home_variable;        ///< The user's own folders are below the one that it names.

/// Asks for huge pages, for a thread that is about to fill tens of megabytes.
void prefer_huge_pages();

}  // namespace cukiln::os
