#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

/// What a preprocessing step of GCC's would write, from cukiln's own preprocessor. Nothing if the compiler, an option
/// or the source calls for the real one. The log then says why.
std::optional<std::string> preprocess_in_process(const Build& build, const Step& step, exec::JobLog& log);

}  // namespace cukiln::plan
