#pragma once

#include <set>

#include "plan/command/options.hpp"

namespace cukiln::plan {

struct InputFile {
    std::string path;
    bool is_system = false;
};

struct Include {
    std::string name;
    std::optional<std::string> beside;  ///< For `#include "..."`: the folder of the file that has the line.
    bool is_next = false;

    friend auto operator<=>(const Include&, const Include&) = default;
};

/// What the preprocessor's output says about the files behind it.
struct Inputs {
    std::vector<InputFile> files;  ///< In order, each once, the main file first.
    std::set<Include> includes;    ///< Only with the preprocessor's -dI.

    void add(const Inputs& more);
};

Inputs find_inputs(std::string_view preprocessed);

/// The make rule that nvcc's -MD or -MMD writes.
std::string dependency_rule(const Inputs& inputs, const Invocation& invocation);

std::string escaped_for_make(std::string_view path);

}  // namespace cukiln::plan
