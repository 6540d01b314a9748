#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstddef>
#include <format>

#include "exec/slots.hpp"
#include "support/descriptor_posix.hpp"
#include "support/format.hpp"

namespace cukiln::exec {

// make's token pipe is opened anew, so that reading it without blocking does not affect make.
std::function<Slot()> Slots::open_jobserver(std::string_view address) {
    const std::string path = address.starts_with("fifo:")
                                 ? std::string(address.substr(5))
                                 : formatted("/proc/self/fd/{}", address.substr(0, address.find(',')));
    // make closes the descriptors for a recipe that is not marked as recursive, and the numbers may then mean something
    // else.
    struct stat status{};
    const bool is_pipe = ::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
    const auto pipe =
        std::make_shared<Descriptor>(is_pipe ? ::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
    if (!*pipe) {
        return {};
    }
    return [pipe]() -> Slot {
        auto token = std::make_unique<char>();
        if (::read(pipe->get(), token.get(), 1) != 1) {
            return nullptr;
        }
        return {token.release(), [pipe](char* taken) {
                    [[maybe_unused]] const ssize_t count = ::write(pipe->get(), std::unique_ptr<char>(taken).get(), 1);
                }};
    };
}

// A core is claimed by binding an abstract socket name. That needs no file, and ends with the process however it dies.
Slot Slots::claim_core() {
    cpu_set_t cores{};
    ::sched_getaffinity(0, sizeof cores, &cores);
    auto socket = std::make_shared<Descriptor>(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    for (std::size_t core = 0; *socket && core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &cores)) {
            sockaddr_un address{};
            address.sun_family = AF_UNIX;
            const char* const end = std::format_to(&address.sun_path[1], "cukiln-{}-core-{}", ::getuid(), core);
            const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) +
                                                     static_cast<std::size_t>(end - address.sun_path));
            if (::bind(socket->get(), reinterpret_cast<const sockaddr*>(&address), size) == 0) {
                return socket;
            }
        }
    }
    return nullptr;
}

}  // namespace cukiln::exec
