/* Read before every CUDA source in the Clang engine, as cuda_runtime.h is under nvcc. */
#ifndef CUKILN_CLANG_H
#define CUKILN_CLANG_H

#ifdef _WIN32
#include "cukiln_windows_before.h"
#endif

/* Clang's operator new for the GPU calls these two, and is read before Clang declares them. */
#include <__clang_cuda_math_forward_declares.h>
#include <cstdlib>
extern "C" __attribute__((device, nothrow)) void* malloc(size_t size);
extern "C" __attribute__((device, nothrow)) void free(void* memory);

#pragma push_macro("__cdecl")
#include <__clang_cuda_runtime_wrapper.h>
#pragma pop_macro("__cdecl")

#ifdef _WIN32
#include "cukiln_windows_after.h"
#endif
#include "cukiln_dialect.h"
#include "cukiln_device_functions.h"
#include "cukiln_host_math.h"

#endif
