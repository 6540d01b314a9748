// GCC 12's std::filesystem::path gives out UTF-8, but takes a string in through codecvt<wchar_t, char>::do_in, which
// reads it as Latin-1. The linker's --wrap puts this function in that one's place, so that strings make the round trip.

#include <locale>

#include "support/win32_windows.hpp"

namespace cukiln::win32 {

// NOLINTNEXTLINE(misc-use-internal-linkage): the linker has to see it.
std::codecvt_base::result read_utf8(const void* facet, std::mbstate_t& state, const char* from, const char* from_end,
                                    const char*& from_next, wchar_t* to, const wchar_t* to_end,
                                    wchar_t*& to_next) __asm__("__wrap_" CUKILN_CODECVT_IN);

std::codecvt_base::result read_utf8(const void* /*facet*/, std::mbstate_t& /*state*/, const char* from,
                                    const char* from_end, const char*& from_next, wchar_t* to, const wchar_t* to_end,
                                    wchar_t*& to_next) {
    const std::wstring text = wide({from, from_end});
    const bool fits = std::ssize(text) <= to_end - to;
    from_next = fits ? from_end : from;
    to_next = fits ? std::ranges::copy(text, to).out : to;
    return fits ? std::codecvt_base::ok : std::codecvt_base::error;
}

}  // namespace cukiln::win32
