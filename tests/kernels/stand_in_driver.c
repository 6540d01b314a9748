/* A stand-in for NVIDIA's driver, for machines with no GPU. It runs no kernel: it prints what it is asked to load and
   launch. GPU memory is the heap. These variables steer it:
     STAND_IN_INIT, STAND_IN_LOAD  what cuInit and cuLibraryLoadData return
     STAND_IN_VERSION, STAND_IN_ARCHITECTURE
     STAND_IN_SIZES                the sizes of the arguments to print, with commas between
     STAND_IN_QUIET */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int setting(const char* name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

#define SAY(...) (getenv("STAND_IN_QUIET") ? 0 : (printf(__VA_ARGS__), fflush(stdout)))
#define SUCCEEDS(name) \
    int name(void) { return 0; }
#define GIVES(name, type, value) \
    int name(type* result) { return *result = (value), 0; }

static __thread void* current;
static char contexts[2];
static char variable[64];

int cuInit(void) { return setting("STAND_IN_INIT", 0); }
GIVES(cuDriverGetVersion, int, setting("STAND_IN_VERSION", 13000))
GIVES(cuDeviceGetCount, int, 2)
GIVES(cuCtxGetCurrent, void*, current)
GIVES(cuCtxGetDevice, int, (int)((char*)current - contexts))
GIVES(cuDeviceTotalMem_v2, size_t, 1)
GIVES(cuKernelGetAttribute, int, 1000)
int cuGetErrorString(int error, const char** text) { return *text = "the driver's own words", !error; }
int cuDevicePrimaryCtxRetain(void** context, int device) { return *context = contexts + device, 0; }
int cuCtxSetCurrent(void* context) { return current = context, 0; }
int cuMemAlloc_v2(void** memory, size_t bytes) { return *memory = calloc(bytes, 1), 0; }
int cuMemFree_v2(void* memory) { return free(memory), 0; }
int cuMemcpyAsync(void* to, const void* from, size_t bytes) { return memcpy(to, from, bytes), 0; }
int cuMemcpyHtoD_v2(void) { return SAY("cuMemcpyHtoD_v2\n"), 0; }
int cuMemcpyHtoD_v2_ptds(void) { return SAY("cuMemcpyHtoD_v2_ptds\n"), 0; }

int cuDeviceGetAttribute(int* value, int attribute) {
    const int architecture = setting("STAND_IN_ARCHITECTURE", 90);
    return *value = attribute == 75 ? architecture / 10 : attribute == 76 ? architecture % 10 : 100000, 0;
}

int cuLibraryLoadData(void** library, const char* image) {
    SAY("load %s\n", image[0] == 0x7f ? "cubin" : image[0] == 0x50 ? "fatbin" : "PTX");
    return *library = (void*)image, setting("STAND_IN_LOAD", 0);
}

int cuLibraryGetKernel(const char** kernel, void* library, const char* name) {
    SAY("find %s\n", name);
    return *kernel = name, !library;
}

int cuLibraryGetGlobal(void** address, size_t* bytes) { return *address = variable, *bytes = 4, 0; }

int cuKernelSetAttribute(int attribute, int value, const char* kernel, int device) {
    return SAY("set %d to %d for %s on %d\n", attribute, value, kernel, device), 0;
}

int cuLaunchKernel(const char* kernel, unsigned x, unsigned y, unsigned z, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void* stream, unsigned char** arguments) {
    char* sizes = getenv("STAND_IN_SIZES");
    SAY("launch %s on %d: %u %u %u, %u %u %u, %u, %d\n", kernel, (int)((char*)current - contexts), x, y, z, bx, by, bz,
        shared, stream != NULL);
    for (; sizes && *sizes; ++arguments, sizes += *sizes == ',') {
        const long size = strtol(sizes, &sizes, 10);
        for (long at = 0; at < size; ++at) {
            SAY("%02x%s", (*arguments)[at], at + 1 < size ? "" : "\n");
        }
    }
    return 0;
}

int cuLibraryUnload(void) { return SAY("unload\n"), 0; }
SUCCEEDS(cuDeviceGetName)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuMemAllocHost_v2)
SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuMemsetD8Async)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuLibraryGetManaged)
SUCCEEDS(cuLaunchKernelEx)
