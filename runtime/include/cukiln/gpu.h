#ifndef cukiln_gpu_h
#define cukiln_gpu_h

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each call acts on the calling thread's GPU, which the CUDA runtime shares. A thread starts on GPU 0. */

/** A sentence for the program's user, which says what went wrong and what to do. It is never null or freed. */
const char* cukiln_gpu_message(cukiln_status status);

cukiln_status cukiln_gpu_count(int* count);
cukiln_status cukiln_gpu_describe(int index, cukiln_device* device);
/** Chooses the calling thread's GPU. */
cukiln_status cukiln_gpu_use(int index);
cukiln_status cukiln_gpu_current(int* index);
/** Waits for all of the GPU's work, and reports any fault in it. */
cukiln_status cukiln_gpu_synchronize(void);

cukiln_status cukiln_gpu_allocate(void** memory, size_t bytes);
cukiln_status cukiln_gpu_free(void* memory);
/** Host memory that is locked in place, so that copies can overlap other work. */
cukiln_status cukiln_gpu_allocate_host(void** memory, size_t bytes);
cukiln_status cukiln_gpu_free_host(void* memory);
/** In any direction. It waits for earlier work, and returns when the bytes have arrived. */
cukiln_status cukiln_gpu_copy(void* to, const void* from, size_t bytes);
cukiln_status cukiln_gpu_copy_async(void* to, const void* from, size_t bytes, cukiln_stream stream);
cukiln_status cukiln_gpu_fill_async(void* memory, unsigned char value, size_t bytes, cukiln_stream stream);

cukiln_status cukiln_gpu_stream_create(cukiln_stream* stream);
cukiln_status cukiln_gpu_stream_destroy(cukiln_stream stream);
cukiln_status cukiln_gpu_stream_synchronize(cukiln_stream stream);
/** Holds the stream's later work back until the event has passed. */
cukiln_status cukiln_gpu_stream_wait(cukiln_stream stream, cukiln_event event);

cukiln_status cukiln_gpu_event_create(cukiln_event* event);
cukiln_status cukiln_gpu_event_destroy(cukiln_event event);
cukiln_status cukiln_gpu_event_record(cukiln_event event, cukiln_stream stream);
cukiln_status cukiln_gpu_event_synchronize(cukiln_event event);
/** Waits for `end`. */
cukiln_status cukiln_gpu_event_milliseconds(cukiln_event start, cukiln_event end, float* milliseconds);

#ifdef __cplusplus
}
#endif

#endif
