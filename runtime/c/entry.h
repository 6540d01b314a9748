/* GPU code in memory, and its kernels and variables. Each is handed to the driver when it is first used. */
#ifndef CUKILN_ENTRY_H
#define CUKILN_ENTRY_H

#include "../include/cukiln/types.h"

/* A kernel library keeps these functions to itself. */
#if !defined(CUKILN_INTERNAL) && (defined(__GNUC__) || defined(__clang__))
#define CUKILN_INTERNAL __attribute__((unused)) static
#elif !defined(CUKILN_INTERNAL)
#define CUKILN_INTERNAL static inline
#endif

/* src/kernels/windows_object.cpp lays these two out by hand. */
typedef struct cukiln_module {
    const void* image;
    size_t oldest_driver; /* As cuDriverGetVersion counts. */
    void* library;
} cukiln_module;

typedef struct cukiln_entry {
    cukiln_module* module;
    const char* name;
    const char* passing; /* For each parameter on Windows: 'v' if it is in its slot, 'p' if the slot points to it. */
    size_t is_managed;
    void* volatile kernel;
    volatile size_t has_raised_limits;
} cukiln_entry;

CUKILN_INTERNAL cukiln_status cukiln_launch_entry(cukiln_entry* entry, const cukiln_launch* launch, void** arguments);
CUKILN_INTERNAL cukiln_status cukiln_locate_entry(cukiln_entry* entry, void** address, size_t* bytes);
CUKILN_INTERNAL void cukiln_unload_module(cukiln_module* module);

#endif
