#pragma once

#include "inspect/findings.hpp"
#include "package/request.hpp"

namespace cukiln::doctor {

/// One thing that a build would use.
struct Part {
    std::string role;
    std::string what;
    std::string why = {};
};

struct Examination {
    std::vector<Part> parts;
    inspect::Machine machine;
    std::vector<inspect::Finding> findings;
};

/// Asks the driver's nvidia-smi. A machine without it has no driver, which is no fault.
void examine_gpus(Examination& examination, const Environment& environment);

/// Finds the toolkit and host compiler as `cukiln build` would with these options, and tries them on a small program.
void examine_tools(Examination& examination, const package::Choices& choices, const Words& options,
                   const Environment& environment);

}  // namespace cukiln::doctor
