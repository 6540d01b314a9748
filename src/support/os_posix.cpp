#include <malloc.h>
#include <sys/mman.h>

#include <memory>
#include <string>

#include "support/os.hpp"

namespace cukiln::os {

const bool is_windows = false;
const std::string_view slashes = "/";
const std::string_view list_separator = ":";
const std::string_view program_ending;
const char* const null_device = "/dev/null";
const char* const temporary_variable = "TMPDIR";
const char* const home_variable = "HOME";

// glibc has a setting for this, but reads it only from the environment that the process starts with. So a block is
// taken from the thread's own heap, marked, and given back for the allocations that follow.
void prefer_huge_pages() {
    constexpr int mebibyte = 1 << 20;
    constexpr std::size_t huge_page = std::size_t{2} * mebibyte;
    ::mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
    ::mallopt(M_TOP_PAD, 64 * mebibyte);
    std::size_t size = 15 * huge_page;
    std::string block;
    block.reserve(size);
    void* start = block.data();
    if (std::align(huge_page, huge_page, start, size) != nullptr) {
        ::madvise(start, size, MADV_HUGEPAGE);
    }
}

}  // namespace cukiln::os
