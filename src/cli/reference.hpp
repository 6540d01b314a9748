#pragma once

#include <CLI/CLI.hpp>

/// What is made from the commands' own descriptions, so that it cannot fall behind them.
namespace cukiln::cli {

std::string completion_script(const CLI::App& app);
std::string manual_page(const CLI::App& app);

}  // namespace cukiln::cli
