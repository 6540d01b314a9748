#include "support/os.hpp"

namespace cukiln::os {

const bool is_windows = true;
const std::string_view slashes = "/\\";
const std::string_view list_separator = ";";
const std::string_view program_ending = ".exe";
const char* const null_device = "NUL";
const char* const temporary_variable = "TEMP";
const char* const home_variable = "LOCALAPPDATA";

// Large pages take a privilege that users do not have.
void prefer_huge_pages() {}

}  // namespace cukiln::os
