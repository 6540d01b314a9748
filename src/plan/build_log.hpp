#pragma once

#include "exec/scheduler.hpp"
#include "plan/build.hpp"

/// What --cukiln-log records, for `cukiln report`: a line of JSON for each command.
namespace cukiln::plan {

/// The preprocessed size of each header that the project's own files include, with all that it includes in turn.
exec::Sizes header_sizes(std::string_view preprocessed);
/// Of each kernel's PTX.
exec::Sizes kernel_sizes(std::string_view ptx);

struct LoggedCommand {
    std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
    double graph_start_seconds = 0;  ///< After `start`.
    std::vector<std::pair<std::string, exec::JobLog>> jobs = {};

    void add(const exec::Graph& graph, const exec::GraphRun& run);
    void append_to_log(const Invocation& invocation, const Tally& tally, int exit_code) const;
};

/// One page that needs no other file.
std::string report_page(const std::string& log_name, std::string_view log);

}  // namespace cukiln::plan
