#pragma once

#include "plan/preprocess.hpp"

namespace cukiln::plan {

struct DeviceResult {
    std::string stub;  ///< The launch stubs, for the host compile.
    Output output;
};

/// Runs cicc on a slice, or takes its results from the cache and checks only the code that has changed around them.
std::optional<DeviceResult> compile_device(UnitContext& context, const Pass& pass, const Preprocessed& source, const std::string& module_id,
                                           exec::JobLog& log);

/// Runs ptxas or fatbinary, whose results depend on their input files alone.
std::optional<Output> run_back_end(UnitContext& context, const Step& step, exec::JobLog& log);

/// Whether cicc said something that cudafe++ would say too, had it been shown the same function bodies.
bool front_end_may_repeat(const Output& device_output);

}  // namespace cukiln::plan
