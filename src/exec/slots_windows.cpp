#include "exec/slots.hpp"
#include "support/format.hpp"
#include "support/win32_windows.hpp"

namespace cukiln::exec {

// On Windows, make keeps its tokens in a named semaphore.
std::function<Slot()> Slots::open_jobserver(std::string_view address) {
    const std::shared_ptr<void> semaphore =
        win32::own(::OpenSemaphoreW(SYNCHRONIZE | SEMAPHORE_MODIFY_STATE, FALSE, win32::wide(address).c_str()));
    if (!semaphore) {
        return {};
    }
    return [semaphore]() -> Slot {
        if (::WaitForSingleObject(semaphore.get(), 0) != WAIT_OBJECT_0) {
            return nullptr;
        }
        return {semaphore.get(), [semaphore](HANDLE taken) { ::ReleaseSemaphore(taken, 1, nullptr); }};
    };
}

// A core is claimed by being the one to create a name in this login session. It ends with the process however that
// dies.
Slot Slots::claim_core() {
    for (DWORD core = 0; core < ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); ++core) {
        const std::wstring name = win32::wide(formatted("Local\\cukiln-core-{}", core));
        if (win32::Handle claim(::CreateEventW(nullptr, TRUE, FALSE, name.c_str()));
            claim && ::GetLastError() != ERROR_ALREADY_EXISTS) {
            return claim;
        }
    }
    return nullptr;
}

}  // namespace cukiln::exec
