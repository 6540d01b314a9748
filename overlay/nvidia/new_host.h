/* Read before cuda_runtime.h when the host compiler or its libraries are newer than the toolkit.
   The host compiler's preprocessor tells the libraries what it can parse, but NVIDIA's front end parses the result.
   Each entry here steers them back to code that they keep for older compilers. */
#if defined(__CUDACC__) && !defined(CUKILN_NEW_HOST_H)
#define CUKILN_NEW_HOST_H
#pragma GCC system_header

#ifndef __NV_NO_HOST_COMPILER_CHECK
#define __NV_NO_HOST_COMPILER_CHECK 1
#endif
#define CUKILN_TOOLKIT (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__)

#ifndef _GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS
#define _GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS 1
#endif

/* Clang offers parts of later standards in earlier modes. */
#if defined(__clang__) && __cplusplus <= 202302L
#if __cpp_structured_bindings > 201606L
#undef __cpp_structured_bindings
#define __cpp_structured_bindings 201606L
#endif
#undef __cpp_pack_indexing
#undef __cpp_deleted_function
#undef __cpp_variadic_friend
#if __cplusplus <= 202002L
#undef __cpp_static_call_operator
#endif
#endif

/* These take arguments, so that __has_builtin still sees the plain name. */
#if CUKILN_TOOLKIT < 1300 && !defined(__clang__)
#define __builtin_operator_new(...) ::operator new(__VA_ARGS__)
#define __builtin_operator_delete(...) ::operator delete(__VA_ARGS__)
#endif
#ifdef __clang__
#define __builtin_clear_padding(pointer) ((void)(pointer))
#endif
#if CUKILN_TOOLKIT < 1300
#define __builtin_popcountg(value) __builtin_popcountll(value)
#endif

#if CUKILN_TOOLKIT < 1209
#undef __BFLT16_DIG__
#undef __STDCPP_BFLOAT16_T__
#ifdef __clang__
#define __reference_converts_from_temporary(...) false
#define __reference_constructs_from_temporary(...) false
#else
/* GCC expands the argument of __has_builtin, so under another name libcu++ finds these missing. */
#define __add_lvalue_reference __cukiln_add_lvalue_reference
#define __add_pointer __cukiln_add_pointer
#define __add_rvalue_reference __cukiln_add_rvalue_reference
#define __array_rank __cukiln_array_rank
#define __decay __cukiln_decay
#define __is_array __cukiln_is_array
#define __is_bounded_array __cukiln_is_bounded_array
#define __is_const __cukiln_is_const
#define __is_destructible __cukiln_is_destructible
#define __is_function __cukiln_is_function
#define __is_member_function_pointer __cukiln_is_member_function_pointer
#define __is_member_object_pointer __cukiln_is_member_object_pointer
#define __is_member_pointer __cukiln_is_member_pointer
#define __is_nothrow_destructible __cukiln_is_nothrow_destructible
#define __is_object __cukiln_is_object
#define __is_pointer __cukiln_is_pointer
#define __is_reference __cukiln_is_reference
#define __is_scoped_enum __cukiln_is_scoped_enum
#define __is_trivially_destructible __cukiln_is_trivially_destructible
#define __is_unbounded_array __cukiln_is_unbounded_array
#define __is_volatile __cukiln_is_volatile
#define __remove_all_extents __cukiln_remove_all_extents
#define __remove_extent __cukiln_remove_extent
#define __remove_pointer __cukiln_remove_pointer
#define __type_pack_element __cukiln_type_pack_element
#endif
#endif

/* glibc 2.41 declares cospi and sinpi, and 2.42 rsqrt, with a noexcept that the toolkit's declarations lack.
   Its own get other names, which leaves the toolkit's as they are under an older glibc. */
#include <features.h>
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 241 && CUKILN_TOOLKIT < 1302
#define cospi(x) __cukiln_glibc_cospi(x)
#define cospif(x) __cukiln_glibc_cospif(x)
#define sinpi(x) __cukiln_glibc_sinpi(x)
#define sinpif(x) __cukiln_glibc_sinpif(x)
#define rsqrt(x) __cukiln_glibc_rsqrt(x)
#define rsqrtf(x) __cukiln_glibc_rsqrtf(x)
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#undef cospi
#undef cospif
#undef sinpi
#undef sinpif
#undef rsqrt
#undef rsqrtf
#endif

#if __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#ifndef __cpp_explicit_this_parameter
#undef _GLIBCXX_EXPLICIT_THIS_PARAMETER
#endif
#endif

#endif
