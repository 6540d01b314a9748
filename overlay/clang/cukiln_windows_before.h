/* What the toolkit's headers expect of a GNU compiler's C library, or set up for MSVC. */

/* <math.h> is read before the source, which could otherwise not ask for M_PI. */
#ifndef _USE_MATH_DEFINES
#define _USE_MATH_DEFINES
#endif

#ifdef __MINGW32__
/* MSVC's <strsafe.h> warns about strcat and its kin, where MinGW's would make them errors. */
#define STRSAFE_NO_DEPRECATE
/* MinGW's <intrin.h> includes a header that Clang has retired. */
#define _CLANG_DISABLE_CRT_DEPRECATION_WARNINGS

#include <_mingw.h>
#pragma push_macro("_CRTIMP")

/* The toolkit takes every Windows compiler but MSVC to have 32-bit pointers. */
#define __CVTA_PTR_64 1

static inline int __isinf(double x) { return __builtin_isinf(x); }
#endif
