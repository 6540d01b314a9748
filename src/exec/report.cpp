#include "exec/report.hpp"

#include <nlohmann/json.hpp>

#include "support/format.hpp"

namespace cukiln::exec {

std::string graph_text(const Graph& graph) {
    std::string text;
    for (JobId id = 0; id < graph.jobs.size(); ++id) {
        const Job& job = graph.jobs[id];
        text += formatted("{:>3}  {}{}\n", id, job.name,
                          job.needs.empty() ? "" : formatted("  <- {}", join(job.needs, ", ")));
        text += job.command.empty() ? "" : formatted("       {}\n", job.command);
    }
    return text;
}

std::string times_text(const Graph& graph, const GraphRun& run) {
    std::string text = formatted("{:>8} {:>8} {:>8}  {}\n", "start ms", "wall ms", "tool ms", "job");
    for (JobId id = 0; id < graph.jobs.size(); ++id) {
        if (const JobLog& log = run.logs[id]; log.ran) {
            text += formatted("{:8.0f} {:8.0f} {:8.0f}  {}{}\n", log.start_seconds * 1e3, log.wall_seconds * 1e3,
                              log.cpu_seconds * 1e3, graph.jobs[id].name,
                              log.notes.empty() ? "" : formatted(" ({})", join(log.notes, "; ")));
        }
    }
    return text;
}

std::string trace_json(const Graph& graph, const GraphRun& run) {
    nlohmann::json events = nlohmann::json::array();
    for (JobId id = 0; id < graph.jobs.size(); ++id) {
        if (const JobLog& log = run.logs[id]; log.ran) {
            events.push_back({{"name", graph.jobs[id].name},
                              {"ph", "X"},
                              {"pid", 1},
                              {"tid", log.lane},
                              {"ts", log.start_seconds * 1e6},
                              {"dur", log.wall_seconds * 1e6},
                              {"args", {{"cpu_seconds", log.cpu_seconds}, {"notes", log.notes}}}});
        }
    }
    return nlohmann::json{{"traceEvents", events}}.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace cukiln::exec
