/* Devices, memory, streams, events and launches. It calls nothing of a C runtime's. */

#include "../include/cukiln/gpu.h"

#include "driver.h"
#include "entry.h"
#include "messages.h"

/* Does `call` unless an earlier one has failed. */
#define CUKILN_THEN(call) (status = status ? status : (call))

cukiln_status cukiln_gpu_use(int index) {
    void* context = NULL;
    cukiln_status status = cukiln_start();
    CUKILN_THEN(cukiln_driver.cuDevicePrimaryCtxRetain(&context, index));
    return CUKILN_THEN(cukiln_driver.cuCtxSetCurrent(context));
}

/* Gives the calling thread a context, unless it has one. */
static cukiln_status cukiln_enter(void) {
    void* context = NULL;
    cukiln_status status = cukiln_start();
    CUKILN_THEN(cukiln_driver.cuCtxGetCurrent(&context));
    return status || context ? status : cukiln_gpu_use(0);
}

#define CUKILN_CALL(call)                  \
    cukiln_status status = cukiln_enter(); \
    return CUKILN_THEN(cukiln_driver.call)

const char* cukiln_gpu_message(cukiln_status status) {
    const char* text = cukiln_sentence_for(status);
    if (!text) {
        cukiln_start();
    }
    if (!text && cukiln_driver.cuGetErrorString) {
        cukiln_driver.cuGetErrorString(status, &text);
    }
    return text ? text : "Unknown error.";
}

cukiln_status cukiln_gpu_count(int* count) {
    cukiln_status status = count ? cukiln_start() : CUKILN_INVALID_VALUE;
    if (count) {
        *count = 0;
    }
    return CUKILN_THEN(cukiln_driver.cuDeviceGetCount(count));
}

cukiln_status cukiln_gpu_describe(int index, cukiln_device* device) {
    int major = 0;
    int minor = 0;
    cukiln_status status = device ? cukiln_start() : CUKILN_INVALID_VALUE;
    CUKILN_THEN(cukiln_driver.cuDeviceGetName(device->name, (int)sizeof device->name, index));
    CUKILN_THEN(cukiln_driver.cuDeviceGetAttribute(&major, cukiln_device_major, index));
    CUKILN_THEN(cukiln_driver.cuDeviceGetAttribute(&minor, cukiln_device_minor, index));
    CUKILN_THEN(cukiln_driver.cuDeviceGetAttribute(&device->multiprocessors, cukiln_device_multiprocessors, index));
    CUKILN_THEN(cukiln_driver.cuDeviceTotalMem_v2(&device->memory_bytes, index));
    if (!status) {
        device->architecture = 10 * major + minor;
    }
    return status;
}

cukiln_status cukiln_gpu_current(int* index) { CUKILN_CALL(cuCtxGetDevice(index)); }

cukiln_status cukiln_gpu_synchronize(void) { CUKILN_CALL(cuCtxSynchronize()); }

cukiln_status cukiln_gpu_allocate(void** memory, size_t bytes) { CUKILN_CALL(cuMemAlloc_v2(memory, bytes ? bytes : 1)); }

cukiln_status cukiln_gpu_free(void* memory) { CUKILN_CALL(cuMemFree_v2(memory)); }

cukiln_status cukiln_gpu_allocate_host(void** memory, size_t bytes) {
    CUKILN_CALL(cuMemAllocHost_v2(memory, bytes ? bytes : 1));
}

cukiln_status cukiln_gpu_free_host(void* memory) { CUKILN_CALL(cuMemFreeHost(memory)); }

cukiln_status cukiln_gpu_copy(void* to, const void* from, size_t bytes) {
    cukiln_status status = cukiln_gpu_copy_async(to, from, bytes, NULL);
    return CUKILN_THEN(cukiln_driver.cuStreamSynchronize(NULL));
}

cukiln_status cukiln_gpu_copy_async(void* to, const void* from, size_t bytes, cukiln_stream stream) {
    CUKILN_CALL(cuMemcpyAsync(to, from, bytes, stream));
}

cukiln_status cukiln_gpu_fill_async(void* memory, unsigned char value, size_t bytes, cukiln_stream stream) {
    CUKILN_CALL(cuMemsetD8Async(memory, value, bytes, stream));
}

cukiln_status cukiln_gpu_stream_create(cukiln_stream* stream) { CUKILN_CALL(cuStreamCreate(stream, 0)); }

cukiln_status cukiln_gpu_stream_destroy(cukiln_stream stream) { CUKILN_CALL(cuStreamDestroy_v2(stream)); }

cukiln_status cukiln_gpu_stream_synchronize(cukiln_stream stream) { CUKILN_CALL(cuStreamSynchronize(stream)); }

cukiln_status cukiln_gpu_stream_wait(cukiln_stream stream, cukiln_event event) {
    CUKILN_CALL(cuStreamWaitEvent(stream, event, 0));
}

cukiln_status cukiln_gpu_event_create(cukiln_event* event) { CUKILN_CALL(cuEventCreate(event, 0)); }

cukiln_status cukiln_gpu_event_destroy(cukiln_event event) { CUKILN_CALL(cuEventDestroy_v2(event)); }

cukiln_status cukiln_gpu_event_record(cukiln_event event, cukiln_stream stream) {
    CUKILN_CALL(cuEventRecord(event, stream));
}

cukiln_status cukiln_gpu_event_synchronize(cukiln_event event) { CUKILN_CALL(cuEventSynchronize(event)); }

cukiln_status cukiln_gpu_event_milliseconds(cukiln_event start, cukiln_event end, float* milliseconds) {
    cukiln_status status = cukiln_gpu_event_synchronize(end);
    return CUKILN_THEN(cukiln_driver.cuEventElapsedTime(milliseconds, start, end));
}

/* A library belongs to no context, and the driver loads its kernels onto a GPU one by one as they are launched. */
static cukiln_status cukiln_load_module(cukiln_module* module, void** library) {
    cukiln_status status = (size_t)cukiln_driver.version < module->oldest_driver ? CUKILN_OLD_DRIVER : CUKILN_OK;
    cukiln_lock();
    *library = module->library;
    if (!*library) {
        CUKILN_THEN(cukiln_driver.cuLibraryLoadData(library, module->image, NULL, NULL, 0, NULL, NULL, 0));
        module->library = status ? NULL : *library;
    }
    cukiln_unlock();
    return status;
}

CUKILN_INTERNAL void cukiln_unload_module(cukiln_module* module) {
    if (module->library) {
        cukiln_driver.cuLibraryUnload(module->library);
    }
}

/* Each limit goes to its highest, so that threads which need different amounts cannot undo each other's setting.
   A GPU that has no code for the kernel is passed over; a launch on it reports that. */
static void cukiln_raise_limits(void* kernel) {
    int count = 0;
    int device;
    cukiln_driver.cuDeviceGetCount(&count);
    for (device = 0; device < count; ++device) {
        int most = 0;
        int used = 0;
        int major = 0;
        cukiln_status status = cukiln_driver.cuDeviceGetAttribute(&most, cukiln_device_most_shared, device);
        CUKILN_THEN(cukiln_driver.cuDeviceGetAttribute(&major, cukiln_device_major, device));
        CUKILN_THEN(cukiln_driver.cuKernelGetAttribute(&used, cukiln_kernel_static_shared, kernel, device));
        CUKILN_THEN(cukiln_driver.cuKernelSetAttribute(cukiln_kernel_most_dynamic_shared, most - used, kernel, device));
        if (!status && major >= 9) {
            cukiln_driver.cuKernelSetAttribute(cukiln_kernel_large_clusters, 1, kernel, device);
        }
    }
}

static unsigned cukiln_or_1(unsigned count) { return count ? count : 1; }

static cukiln_status cukiln_launch_with_attributes(void* kernel, const cukiln_launch* launch, void** arguments) {
    cukiln_attribute attributes[2];
    cukiln_configuration configuration;
    attributes[0].id = cukiln_launch_cooperative;
    attributes[0].value[0] = launch->cooperative != 0;
    attributes[1].id = cukiln_launch_cluster;
    attributes[1].value[0] = launch->cluster.x;
    attributes[1].value[1] = cukiln_or_1(launch->cluster.y);
    attributes[1].value[2] = cukiln_or_1(launch->cluster.z);
    configuration.grid.x = launch->grid.x;
    configuration.grid.y = cukiln_or_1(launch->grid.y);
    configuration.grid.z = cukiln_or_1(launch->grid.z);
    configuration.block.x = launch->block.x;
    configuration.block.y = cukiln_or_1(launch->block.y);
    configuration.block.z = cukiln_or_1(launch->block.z);
    configuration.shared_bytes = launch->shared_bytes;
    configuration.stream = launch->stream;
    configuration.attributes = attributes;
    configuration.attribute_count = launch->cluster.x ? 2 : 1;
    return cukiln_driver.cuLaunchKernelEx(&configuration, kernel, arguments, NULL);
}

CUKILN_INTERNAL cukiln_status cukiln_launch_entry(cukiln_entry* entry, const cukiln_launch* launch, void** arguments) {
    void* kernel = cukiln_read(entry->kernel);
    cukiln_status status = cukiln_enter();
    if (!kernel) {
        void* library = NULL;
        CUKILN_THEN(cukiln_load_module(entry->module, &library));
        if (CUKILN_THEN(cukiln_driver.cuLibraryGetKernel(&kernel, library, entry->name)) == CUKILN_OK) {
            cukiln_publish(entry->kernel, kernel);
        }
    }
    if (status) {
        return status;
    }
    if ((launch->shared_bytes || launch->cluster.x) && !cukiln_read(entry->has_raised_limits)) {
        cukiln_raise_limits(kernel);
        cukiln_publish(entry->has_raised_limits, 1);
    }
    if (launch->cooperative || launch->cluster.x) {
        return cukiln_launch_with_attributes(kernel, launch, arguments);
    }
    return cukiln_driver.cuLaunchKernel(kernel, launch->grid.x, cukiln_or_1(launch->grid.y), cukiln_or_1(launch->grid.z),
                                        launch->block.x, cukiln_or_1(launch->block.y), cukiln_or_1(launch->block.z),
                                        launch->shared_bytes, launch->stream, arguments, NULL);
}

CUKILN_INTERNAL cukiln_status cukiln_locate_entry(cukiln_entry* entry, void** address, size_t* bytes) {
    void* library = NULL;
    cukiln_status status = address ? cukiln_enter() : CUKILN_INVALID_VALUE;
    CUKILN_THEN(cukiln_load_module(entry->module, &library));
    return CUKILN_THEN((entry->is_managed ? cukiln_driver.cuLibraryGetManaged : cukiln_driver.cuLibraryGetGlobal)(
        address, bytes, library, entry->name));
}
