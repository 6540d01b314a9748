#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstddef>
#include <mutex>

#include "exec/slots.hpp"
#include "support/descriptor_posix.hpp"

namespace cukiln::exec {
namespace {

/// Opens make's token pipe anew, so that reading it without blocking does not affect make.
Descriptor open_jobserver(std::string_view make_flags) {
    std::string path;
    for (const std::string_view flag : split(make_flags, " ")) {
        if (starts_with_any(flag, {"--jobserver-auth=", "--jobserver-fds="})) {
            const std::string_view value = flag.substr(flag.find('=') + 1);
            path = value.starts_with("fifo:") ? std::string(value.substr(5))
                                              : fmt::format("/proc/self/fd/{}", value.substr(0, value.find(',')));
        }
    }
    // make closes the descriptors for a recipe that is not marked as recursive, and the numbers may then mean something
    // else.
    struct stat status{};
    const bool is_pipe = !path.empty() && ::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
    return Descriptor(is_pipe ? ::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
}

/// A core is claimed by binding an abstract socket name. That needs no file, and ends with the process however it dies.
Slot claim_core(const cpu_set_t& cores) {
    auto socket = std::make_shared<Descriptor>(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    for (std::size_t core = 0; *socket && core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &cores)) {
            sockaddr_un address{};
            address.sun_family = AF_UNIX;
            const char* const end = fmt::format_to(&address.sun_path[1], "cukiln-{}-core-{}", ::getuid(), core);
            const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) +
                                                     static_cast<std::size_t>(end - address.sun_path));
            if (::bind(socket->get(), reinterpret_cast<const sockaddr*>(&address), size) == 0) {
                return socket;
            }
        }
    }
    return nullptr;
}

}  // namespace

struct Slots::State {
    Descriptor jobserver;
    cpu_set_t cores{};
    Slot own_core;
    std::mutex mutex;
    std::size_t most_jobs = 1;
    /// Each slot that is out holds a copy.
    std::shared_ptr<bool> counter = std::make_shared<bool>();

    Slot acquire();
};

Slots::Slots(const Environment& environment, std::size_t most_jobs) : state_(std::make_unique<State>()) {
    state_->most_jobs = most_jobs;
    state_->jobserver = open_jobserver(value_of(environment, "MAKEFLAGS"));
    ::sched_getaffinity(0, sizeof state_->cores, &state_->cores);
    state_->own_core = claim_core(state_->cores);
}

Slots::~Slots() = default;

Slot Slots::try_acquire() {
    const std::lock_guard lock(state_->mutex);
    Slot slot = static_cast<std::size_t>(state_->counter.use_count()) < state_->most_jobs ? state_->acquire() : nullptr;
    return slot ? std::make_shared<std::pair<Slot, Slot>>(std::move(slot), state_->counter) : nullptr;
}

Slot Slots::State::acquire() {
    if (jobserver) {
        const int fd = jobserver.get();
        auto token = std::make_unique<char>();
        if (::read(fd, token.get(), 1) != 1) {
            return nullptr;
        }
        return {token.release(), [fd](char* taken) {
                    [[maybe_unused]] const ssize_t count = ::write(fd, std::unique_ptr<char>(taken).get(), 1);
                }};
    }
    // The first job runs whether or not a core was free for it, and takes the next free one.
    own_core = own_core ? own_core : claim_core(cores);
    return own_core ? claim_core(cores) : nullptr;
}

}  // namespace cukiln::exec
