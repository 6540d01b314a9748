#pragma once

#include "kernels/c_types.hpp"

namespace cukiln::kernels {

struct Parameter {
    std::string name;
    CType type;
};

/// One that the library exports.
struct Function {
    /// Its name in the runtime's C is `cukiln_ACTION_variable`, unless it is `launch`.
    std::string action;
    std::string name;
    std::string comment;
    std::size_t source = 0;
    std::string symbol;  ///< In that source's GPU code.
    bool is_managed = false;
    std::vector<Parameter> parameters;  ///< A launcher has a cukiln_launch before them.

    [[nodiscard]] bool is_launcher() const { return action == "launch"; }
    /// One of the project's own, small enough for Linux to pass in registers. NAME_with_addresses then takes its
    /// arguments too.
    [[nodiscard]] bool takes_small_struct() const;
    [[nodiscard]] std::string prototype() const;
};

/// A kernel library as C sees it.
struct Interface {
    std::string prefix;
    Words sources;
    Words architectures;
    std::string types;
    std::vector<Function> functions;

    /// The functions' names, and those of the calls for devices, memory, streams and events.
    [[nodiscard]] Words exports() const;
};

inline constexpr std::size_t most_parameters = 256;

/// Fills in the types and the functions. There is a description for each source and architecture, source by source.
void describe(Interface& interface, std::span<const Description> descriptions, const Words& toolkit_folders);

}  // namespace cukiln::kernels
