#ifndef CUKILN_TYPES_H
#define CUKILN_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** 0 for success. Below 10000 it is the driver's CUresult. */
typedef int cukiln_status;
enum {
    CUKILN_OK = 0,
    CUKILN_INVALID_VALUE = 1,
    CUKILN_OUT_OF_MEMORY = 2,
    CUKILN_NO_GPU = 100,
    CUKILN_NO_CODE_FOR_GPU = 209,
    CUKILN_NO_DRIVER = 10001,
    CUKILN_OLD_DRIVER = 10002,
    /* The rest come from compiling at run time. */
    CUKILN_NO_COMPILER = 10003,
    CUKILN_COMPILE_ERROR = 10004,
    CUKILN_NOT_FOUND = 10005,
    CUKILN_WRONG_ARGUMENTS = 10006,
    CUKILN_FAILED = 10007
};

/** The same types as cudaStream_t and cudaEvent_t. A null stream is the default one. */
typedef struct CUstream_st* cukiln_stream;
typedef struct CUevent_st* cukiln_event;

/** A y or z of 0 counts as 1. */
typedef struct cukiln_size {
    unsigned x, y, z;
} cukiln_size;

/** How a kernel runs. All but the grid and the block may be left 0. */
typedef struct cukiln_launch {
    cukiln_size grid;  /**< In blocks. */
    cukiln_size block; /**< In threads. */
    cukiln_stream stream;
    unsigned shared_bytes; /**< Dynamic shared memory, up to the most that the GPU has. */
    unsigned cooperative;  /**< 1 if the kernel synchronises the whole grid. */
    cukiln_size cluster;   /**< In blocks. */
    unsigned reserved;
} cukiln_launch;

typedef struct cukiln_device {
    char name[256];
    int architecture; /**< 90 for sm_90. */
    int multiprocessors;
    size_t memory_bytes;
} cukiln_device;

/** Enough blocks of `threads` for a thread to each of `count` items, and at least one. */
#if defined(__GNUC__) || defined(__clang__)
__attribute__((unused))
#endif
static inline cukiln_launch cukiln_cover(size_t count, unsigned threads) {
    cukiln_launch launch = {{0, 1, 1}, {0, 1, 1}, NULL, 0, 0, {0, 0, 0}, 0};
    const size_t blocks = count == 0 || threads == 0 ? 1 : (count - 1) / threads + 1;
    launch.grid.x = blocks > UINT32_MAX ? UINT32_MAX : (unsigned)blocks;
    launch.block.x = threads;
    return launch;
}

#endif
