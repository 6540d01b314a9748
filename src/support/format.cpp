#include "support/format.hpp"

namespace cukiln {

std::string format_values(fmt::string_view text, fmt::format_args values) { return fmt::vformat(text, values); }

}  // namespace cukiln
