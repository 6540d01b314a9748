#include "exec/scheduler.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace cukiln::exec {
namespace {

using Clock = std::chrono::steady_clock;

class Scheduler {
public:
    Scheduler(const Graph& graph, Slots& slots)
        : graph_(graph), slots_(slots), missing_(graph.jobs.size()), users_(graph.jobs.size()) {
        result_.logs.resize(graph.jobs.size());
        for (JobId id = 0; id < graph.jobs.size(); ++id) {
            missing_[id] = graph.jobs[id].needs.size();
            for (const JobId need : graph.jobs[id].needs) {
                users_[need].push_back(id);
            }
            if (missing_[id] == 0) {
                ready_.insert(id);
            }
        }
    }

    GraphRun run() && {
        constexpr std::chrono::milliseconds slot_poll{10};
        std::unique_lock lock(mutex_);
        while (true) {
            result_.succeeded &= !interrupted();
            while (result_.succeeded && !ready_.empty() && has_room()) {
                start(ready_.extract(ready_.begin()).value());
            }
            held_.resize(running_ > 0 ? running_ - 1 : 0);
            if (running_ == 0) {
                break;
            }
            if (ready_.empty()) {
                job_ended_.wait(lock);
            } else {
                job_ended_.wait_for(lock, slot_poll);
            }
        }
        lock.unlock();
        lanes_.clear();
        if (error_) {
            std::rethrow_exception(error_);
        }
        return std::move(result_);
    }

private:
    struct Lane {
        std::jthread thread;
        bool busy = false;
    };

    bool has_room() {
        if (running_ > held_.size()) {
            if (Slot slot = slots_.try_acquire()) {
                held_.push_back(std::move(slot));
            }
        }
        return running_ <= held_.size();
    }

    void start(JobId id) {
        const auto lane = static_cast<std::size_t>(std::ranges::find(lanes_, false, &Lane::busy) - lanes_.begin());
        lanes_.resize(std::max(lanes_.size(), lane + 1));
        lanes_[lane] = {std::jthread([this, id, lane] { work(id, lane); }), true};
        ++running_;
    }

    [[nodiscard]] double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

    void work(JobId id, std::size_t lane) {
        JobLog& log = result_.logs[id];
        log = {.start_seconds = now(), .lane = lane, .ran = true};
        bool succeeded = false;
        std::exception_ptr error;
        try {
            succeeded = graph_.jobs[id].run(log);
        } catch (...) {
            error = std::current_exception();
        }
        log.wall_seconds = now() - log.start_seconds;

        const std::lock_guard lock(mutex_);
        error_ = error_ ? error_ : error;
        result_.succeeded &= succeeded;
        for (const JobId user : users_[id]) {
            if (--missing_[user] == 0) {
                ready_.insert(user);
            }
        }
        lanes_[lane].busy = false;
        --running_;
        job_ended_.notify_one();
    }

    const Graph& graph_;
    Slots& slots_;
    Clock::time_point start_ = Clock::now();

    std::mutex mutex_;
    std::condition_variable job_ended_;
    std::vector<std::size_t> missing_;
    std::vector<std::vector<JobId>> users_;
    std::set<JobId> ready_;
    std::vector<Slot> held_;
    std::size_t running_ = 0;
    GraphRun result_;
    std::exception_ptr error_;
    std::vector<Lane> lanes_;
};

}  // namespace

GraphRun run_graph(const Graph& graph, Slots& slots) { return Scheduler(graph, slots).run(); }

}  // namespace cukiln::exec
