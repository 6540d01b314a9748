/* Clang reads this header as if for an unknown compiler. Its Windows branch would then assume an old MSVC. */
#pragma push_macro("_WIN32")
#undef _WIN32
#include_next <crt/math_functions.hpp>
#pragma pop_macro("_WIN32")
