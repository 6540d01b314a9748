/* Clang has no OpenMP library for MinGW. GCC's header lies just above its C++ headers, and goes with -lgomp. */
#if __has_include(<../omp.h>)
#include <../omp.h>
#else
#error "no omp.h was found for this target"
#endif
