#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

/// Preprocesses with the cached result of the header that the engine puts before every source.
/// Nothing if there is none to use, or if the preprocessor has anything to say; `step` is then run as it stands.
std::optional<std::string> preprocess_after_preamble(const Build& build, const Step& step, exec::JobLog& log);

}  // namespace cukiln::plan
