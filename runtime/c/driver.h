/* The few functions of the driver that a kernel library calls. Their names and values are part of its stable ABI. */
#ifndef CUKILN_DRIVER_H
#define CUKILN_DRIVER_H

#include "../include/cukiln/types.h"
#include "system.h"

typedef struct cukiln_attribute {
    size_t id;
    unsigned value[16];
} cukiln_attribute;

typedef struct cukiln_configuration {
    cukiln_size grid, block;
    unsigned shared_bytes;
    cukiln_stream stream;
    cukiln_attribute* attributes;
    unsigned attribute_count;
} cukiln_configuration;

enum {
    cukiln_first_driver = 12000,
    cukiln_stub_library = 34,
    cukiln_device_multiprocessors = 16,
    cukiln_device_major = 75,
    cukiln_device_minor = 76,
    cukiln_device_most_shared = 97,
    cukiln_kernel_static_shared = 1,
    cukiln_kernel_most_dynamic_shared = 8,
    cukiln_kernel_large_clusters = 14,
    cukiln_launch_cooperative = 2,
    cukiln_launch_cluster = 4
};

#define CUKILN_DRIVER_FUNCTIONS(F)                                                                                     \
    F(cuInit, (unsigned))                                                                                              \
    F(cuDriverGetVersion, (int*))                                                                                      \
    F(cuGetErrorString, (int, const char**))                                                                           \
    F(cuDeviceGetCount, (int*))                                                                                        \
    F(cuDeviceGetName, (char*, int, int))                                                                              \
    F(cuDeviceGetAttribute, (int*, int, int))                                                                          \
    F(cuDeviceTotalMem_v2, (size_t*, int))                                                                             \
    F(cuDevicePrimaryCtxRetain, (void**, int))                                                                         \
    F(cuCtxGetCurrent, (void**))                                                                                       \
    F(cuCtxSetCurrent, (void*))                                                                                        \
    F(cuCtxGetDevice, (int*))                                                                                          \
    F(cuCtxSynchronize, (void))                                                                                        \
    F(cuMemAlloc_v2, (void**, size_t))                                                                                 \
    F(cuMemFree_v2, (void*))                                                                                           \
    F(cuMemAllocHost_v2, (void**, size_t))                                                                             \
    F(cuMemFreeHost, (void*))                                                                                          \
    F(cuMemcpyAsync, (void*, const void*, size_t, cukiln_stream))                                                      \
    F(cuMemsetD8Async, (void*, unsigned char, size_t, cukiln_stream))                                                  \
    F(cuStreamCreate, (cukiln_stream*, unsigned))                                                                      \
    F(cuStreamDestroy_v2, (cukiln_stream))                                                                             \
    F(cuStreamSynchronize, (cukiln_stream))                                                                            \
    F(cuStreamWaitEvent, (cukiln_stream, cukiln_event, unsigned))                                                      \
    F(cuEventCreate, (cukiln_event*, unsigned))                                                                        \
    F(cuEventDestroy_v2, (cukiln_event))                                                                               \
    F(cuEventRecord, (cukiln_event, cukiln_stream))                                                                    \
    F(cuEventSynchronize, (cukiln_event))                                                                              \
    F(cuEventElapsedTime, (float*, cukiln_event, cukiln_event))                                                        \
    F(cuLibraryLoadData, (void**, const void*, void*, void*, unsigned, void*, void*, unsigned))                        \
    F(cuLibraryUnload, (void*))                                                                                        \
    F(cuLibraryGetKernel, (void**, void*, const char*))                                                                \
    F(cuLibraryGetGlobal, (void**, size_t*, void*, const char*))                                                       \
    F(cuLibraryGetManaged, (void**, size_t*, void*, const char*))                                                      \
    F(cuKernelGetAttribute, (int*, int, void*, int))                                                                   \
    F(cuKernelSetAttribute, (int, int, void*, int))                                                                    \
    F(cuLaunchKernel,                                                                                                  \
      (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cukiln_stream, void**, void**))    \
    F(cuLaunchKernelEx, (const cukiln_configuration*, void*, void**, void**))

#define CUKILN_DECLARE(name, parameters) int(*name) parameters;
static struct {
    CUKILN_DRIVER_FUNCTIONS(CUKILN_DECLARE)
    int version;
    cukiln_status status;
    volatile int has_started;
} cukiln_driver;

static cukiln_status cukiln_load_driver(void) {
    void* const library = cukiln_open_driver();
    int is_whole = 1;
    cukiln_status status;
    if (!library) {
        return CUKILN_NO_DRIVER;
    }
#define CUKILN_FIND(name, parameters)                                     \
    cukiln_driver.name = (int(*) parameters)cukiln_find(library, #name); \
    is_whole &= cukiln_driver.name != NULL;
    CUKILN_DRIVER_FUNCTIONS(CUKILN_FIND)
    if (!is_whole) {
        return CUKILN_OLD_DRIVER;
    }
    status = cukiln_driver.cuInit(0);
    status = status ? status : cukiln_driver.cuDriverGetVersion(&cukiln_driver.version);
    return status == cukiln_stub_library                          ? CUKILN_NO_DRIVER
           : !status && cukiln_driver.version < cukiln_first_driver ? CUKILN_OLD_DRIVER
                                                                    : status;
}

static cukiln_status cukiln_start(void) {
    if (!cukiln_read(cukiln_driver.has_started)) {
        cukiln_lock();
        if (!cukiln_driver.has_started) {
            cukiln_driver.status = cukiln_load_driver();
            cukiln_publish(cukiln_driver.has_started, 1);
        }
        cukiln_unlock();
    }
    return cukiln_driver.status;
}

#endif
