#include "support/os.hpp"

namespace cukiln::os {

const bool is_windows = false;
const std::string_view slashes = "/";
const std::string_view list_separator = ":";
const std::string_view program_ending;
const char* const null_device = "/dev/null";
const char* const temporary_variable = "TMPDIR";
const char* const home_variable = "HOME";

}  // namespace cukiln::os
