/* The functions that nvcc gives to host code as well, and Clang to the GPU alone. */
#define CUKILN_MIN_MAX(result, first, second)                                                                  \
    static inline result min(first a, second b) { return (result)a < (result)b ? a : b; } \
    static inline result max(first a, second b) { return (result)a > (result)b ? a : b; }
#define CUKILN_MIN_MAX_INTEGERS(type)                      \
    CUKILN_MIN_MAX(type, type, type)                       \
    CUKILN_MIN_MAX(unsigned type, unsigned type, type)     \
    CUKILN_MIN_MAX(unsigned type, type, unsigned type)     \
    CUKILN_MIN_MAX(unsigned type, unsigned type, unsigned type)
#define CUKILN_MIN_MAX_REALS(result, first, second)                            \
    static inline result min(first a, second b) { return std::fmin(a, b); }    \
    static inline result max(first a, second b) { return std::fmax(a, b); }

CUKILN_MIN_MAX_INTEGERS(int)
CUKILN_MIN_MAX_INTEGERS(long)
CUKILN_MIN_MAX_INTEGERS(long long)
CUKILN_MIN_MAX_REALS(float, float, float)
CUKILN_MIN_MAX_REALS(double, double, double)
CUKILN_MIN_MAX_REALS(double, float, double)
CUKILN_MIN_MAX_REALS(double, double, float)

#undef CUKILN_MIN_MAX
#undef CUKILN_MIN_MAX_INTEGERS
#undef CUKILN_MIN_MAX_REALS

/* nvcc includes both of these. They bring isfinite and its kin into the global namespace. */
#include <math.h>
#include <time.h>
