/* The Windows C runtime's share of device code, and what libcu++ takes from C11. */
#include <assert.h>
#include <time.h>

/* As nvcc defines it, so that a source may do the same. */
#undef NOMINMAX
#define NOMINMAX

#ifdef __MINGW32__
#pragma pop_macro("_CRTIMP")

__device__ static inline void _assert(const char* text, const char* file, unsigned line) {
    __assert_fail(text, file, line, "");
}

/* libcu++ takes this from Microsoft's standard library, for the checks that are always on. */
#define _STL_VERIFY(condition, message) ((condition) ? (void)0 : _assert(message, __FILE__, __LINE__))

/* Memory from _aligned_malloc cannot go to free, so this stays undefined on the host, as under MSVC. */
extern "C" void* aligned_alloc(size_t alignment, size_t size);

/* Of the GPU's functions, these are the ones that MinGW hides from host code under -std=c++17 and its kin. */
#ifdef __STRICT_ANSI__
extern "C" double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
#endif

#ifndef TIME_UTC
#define TIME_UTC 1
#include <pthread_time.h>
static inline int timespec_get(timespec* now, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}
#endif
#endif

/* The GPU prints narrow strings only. */
__device__ static inline void _wassert(const wchar_t* text, const wchar_t* file, unsigned line) {
    char narrow[2][256];
    for (int which = 0; which < 2; ++which) {
        const wchar_t* wide = which == 0 ? text : file;
        int size = 0;
        for (; size < 255 && wide[size] != 0; ++size) {
            narrow[which][size] = static_cast<char>(wide[size]);
        }
        narrow[which][size] = 0;
    }
    __assert_fail(narrow[0], narrow[1], line, "");
}
