#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace cukiln::exec {

using JobId = std::size_t;

using Sizes = std::map<std::string, std::size_t>;

/// What a job tells the user about its run.
struct JobLog {
    double start_seconds = 0;  ///< Since the graph started.
    double wall_seconds = 0;
    double cpu_seconds = 0;  ///< Of the programs that it ran.
    std::size_t lane = 0;    ///< Jobs that ran at the same time have different lanes.
    bool ran = false;
    Words notes;
    Sizes headers;  ///< These two are filled in for --cukiln-log alone.
    Sizes kernels;
};

struct Job {
    std::string name;
    std::string command;  ///< For display: the step of nvcc's plan that the job stands for, if any.
    std::vector<JobId> needs;
    /// False stops the graph: no further job starts.
    std::function<bool(JobLog&)> run;
};

/// A job comes after all that it needs. Among those that are ready, the earliest starts first.
struct Graph {
    std::vector<Job> jobs;

    JobId add(Job job) {
        jobs.push_back(std::move(job));
        return jobs.size() - 1;
    }
};

}  // namespace cukiln::exec
