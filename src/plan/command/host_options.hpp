#pragma once

#include "plan/command/step.hpp"

namespace cukiln::plan {

/// How much the host compiler's options let cukiln assume. Each level includes the limits of those before it.
enum class HostMode : std::uint8_t {
    Plain,        ///< The object depends on the tokens alone.
    Positions,    ///< Line numbers, paths or unused declarations may reach the object.
    SideEffects,  ///< The compiler reads or writes files of its own, or its object is no plain ELF file.
    Unsupported,  ///< Unused code matters, or the compiler's output is not what nvcc's plan says.
};

struct HostOptions {
    HostMode mode = HostMode::Plain;
    std::string cause;  ///< The option that set the mode.
    bool depends_on_machine = false;
};

/// Over all of the plan's calls of the host compiler.
HostOptions classify_host_options(const std::vector<Step>& steps);

bool is_plain_host_option(std::string_view word);

}  // namespace cukiln::plan
