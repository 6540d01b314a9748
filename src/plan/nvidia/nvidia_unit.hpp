#pragma once

#include <deque>

#include "plan/nvidia/device_side.hpp"
#include "plan/nvidia/host_side.hpp"
#include "plan/unit_jobs.hpp"

namespace cukiln::plan {

/// The default engine: cudafe++, cicc and the host compiler.
class NvidiaUnit final : public UnitJobs {
public:
    NvidiaUnit(const Build& build, const Unit& unit, std::vector<StepResult>& results);

protected:
    void add_engine_jobs(exec::Graph& graph, const StepNeeds& step_needs) override;
    std::optional<std::string> finish_engine(exec::JobLog& log) override;
    [[nodiscard]] Step back_end_step(StepId id) const override;

private:
    exec::JobId add_preprocess(exec::Graph& graph, const std::string& name, const Pass& pass, bool names_module);
    [[nodiscard]] std::string architecture(std::size_t pass) const;
    void add_device_check(exec::Graph& graph, std::size_t pass, exec::JobId sliced, exec::JobId compiled);
    exec::JobId add_host_slice(exec::Graph& graph, HostSide& host, std::vector<exec::JobId> needs);
    /// Puts the split between each cicc in `job_of` and what comes after it.
    void add_split(exec::Graph& graph, std::map<StepId, exec::JobId>& job_of);
    std::string& stub();

    std::string module_id_;
    Preprocessed host_source_;
    std::optional<HostSide> host_;
    std::deque<DeviceSide> device_;
};

}  // namespace cukiln::plan
