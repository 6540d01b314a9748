#pragma once

#include <memory>
#include <mutex>

#include "support/process.hpp"

namespace cukiln::exec {

/// The right to keep one core busy, until it is destroyed.
using Slot = std::shared_ptr<void>;

/// Decides whether another job may run: by make's jobserver if there is one, and otherwise by
/// sharing the machine's cores among all of this user's cukiln processes.
class Slots {
public:
    Slots(const Environment& environment, std::size_t most_jobs);

    /// For a second or later job. Null if none is free now. Any thread may ask.
    Slot try_acquire();

private:
    /// `address` is as MAKEFLAGS has it. The function takes a token if one is free, and is empty if make is not there.
    static std::function<Slot()> open_jobserver(std::string_view address);
    static Slot claim_core();
    Slot acquire();

    std::size_t most_jobs_;
    Slot own_core_;
    std::function<Slot()> take_token_;
    std::mutex mutex_;
    /// Each slot that is out holds a copy.
    std::shared_ptr<bool> counter_ = std::make_shared<bool>();
};

}  // namespace cukiln::exec
