#if defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize("Og")
#endif
@STUBS@
#if defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC pop_options
#endif
