#pragma once

#include <memory>

#include "support/process.hpp"

namespace cukiln::exec {

/// The right to keep one core busy, until it is destroyed.
using Slot = std::shared_ptr<void>;

/// Decides whether another job may run: by make's jobserver if there is one, and otherwise by
/// sharing the machine's cores among all of this user's cukiln processes.
class Slots {
public:
    Slots(const Environment& environment, std::size_t most_jobs);
    ~Slots();
    Slots(const Slots&) = delete;
    Slots& operator=(const Slots&) = delete;

    /// For a second or later job. Null if none is free now. Any thread may ask.
    Slot try_acquire();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cukiln::exec
