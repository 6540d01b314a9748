#pragma once

#include "exec/graph.hpp"
#include "exec/slots.hpp"

namespace cukiln::exec {

struct GraphRun {
    bool succeeded = true;
    std::vector<JobLog> logs;  ///< One for each job.
};

/// Runs one job at a time, and one more for each slot that it can get. A job may run a graph of its own on the same
/// slots. If a job throws, the exception comes out here once the running jobs have ended.
GraphRun run_graph(const Graph& graph, Slots& slots);

}  // namespace cukiln::exec
