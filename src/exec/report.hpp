#pragma once

#include "exec/scheduler.hpp"

namespace cukiln::exec {

std::string graph_text(const Graph& graph);
std::string times_text(const Graph& graph, const GraphRun& run);
/// In Chrome's trace event format.
std::string trace_json(const Graph& graph, const GraphRun& run);

}  // namespace cukiln::exec
