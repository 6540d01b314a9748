#include "exec/slots.hpp"

namespace cukiln::exec {

Slots::Slots(const Environment& environment, std::size_t most_jobs) : most_jobs_(most_jobs), own_core_(claim_core()) {
    const std::string make_flags = value_of(environment, "MAKEFLAGS");
    for (const std::string_view flag : split(make_flags, " ")) {
        if (starts_with_any(flag, {"--jobserver-auth=", "--jobserver-fds="})) {
            take_token_ = open_jobserver(flag.substr(flag.find('=') + 1));
        }
    }
}

Slot Slots::try_acquire() {
    const std::lock_guard lock(mutex_);
    Slot slot = static_cast<std::size_t>(counter_.use_count()) < most_jobs_ ? acquire() : nullptr;
    return slot ? std::make_shared<std::pair<Slot, Slot>>(std::move(slot), counter_) : nullptr;
}

Slot Slots::acquire() {
    if (take_token_) {
        return take_token_();
    }
    // The first job runs whether or not a core was free for it, and takes the next free one.
    own_core_ = own_core_ ? own_core_ : claim_core();
    return own_core_ ? claim_core() : nullptr;
}

}  // namespace cukiln::exec
