/* libcukiln: compiles CUDA C++ while a program runs, and launches it. It needs only NVIDIA's driver, and NVRTC from a
   bundle or a toolkit. Kernel source is trusted code: it can do all that the program can do on the GPU. */
#ifndef CUKILN_H
#define CUKILN_H

#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/** One source, with all that it is compiled with. Any thread may use it. All text is UTF-8, and is copied. */
typedef struct cukiln_program cukiln_program;
/** It belongs to its program, and follows that through cukiln_program_refresh. */
typedef struct cukiln_kernel cukiln_kernel;

typedef struct cukiln_diagnostic {
    const char* file;
    int line; /**< 0 if it is about no line. */
    int is_error;
    const char* message;
} cukiln_diagnostic;

typedef struct cukiln_argument {
    const void* value;
    size_t size;
    char kind; /**< 'f' for floating point, 'i' for an integer, or 0 for anything else or if it is not known. */
} cukiln_argument;

/** The argument that a variable holds. */
#if defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define CUKILN_ARGUMENT(variable) \
    {&(variable), sizeof(variable), _Generic((variable), float: 'f', double: 'f', int: 'i', unsigned: 'i', long: 'i', unsigned long: 'i', long long: 'i', unsigned long long: 'i', default: 0)}
#else
#define CUKILN_ARGUMENT(variable) {&(variable), sizeof(variable), 0}
#endif

/** What went wrong in the calling thread's last failed call of this header's. It holds until the next one. */
const char* cukiln_message(void);

/** `name` is for messages. Source and headers together may be up to 16 MiB. */
cukiln_status cukiln_program_from_text(const char* name, const char* source, cukiln_program** program);
cukiln_status cukiln_program_from_file(const char* path, cukiln_program** program);
/** Waits for its compile. Kernels that are queued still run. Null is allowed. */
void cukiln_program_release(cukiln_program* program);

/* These come before the program is compiled. If one fails, so does the compile. */

/** A macro. It holds from after the toolkit's headers that the source starts with, unless it is one that sets them up. */
cukiln_status cukiln_program_define(cukiln_program* program, const char* name, const char* value);
/** A header that is in memory. */
cukiln_status cukiln_program_header(cukiln_program* program, const char* name, const char* text);
/** One of NVRTC's options, such as "-Ifolder", "--use_fast_math" or "-dlto". */
cukiln_status cukiln_program_option(cukiln_program* program, const char* option);
/** An instance of a template, such as "sum<float, 256>". That text then names the kernel. */
cukiln_status cukiln_program_instance(cukiln_program* program, const char* expression);
/** Compiles for a GPU such as "90a", and not for the calling thread's. Compiling then needs no GPU. */
cukiln_status cukiln_program_architecture(cukiln_program* program, const char* architecture);
/** Device code to link with: a relocatable cubin, fatbin, object or archive, or PTX or LTO code. */
cukiln_status cukiln_program_link_file(cukiln_program* program, const char* path);
cukiln_status cukiln_program_link_memory(cukiln_program* program, const char* name, const void* bytes, size_t size);

/** Compiles on another thread, and returns at once. Release the program before the process ends. */
cukiln_status cukiln_program_start(cukiln_program* program);
/** 1 once a compile has ended, well or not. */
int cukiln_program_is_ready(cukiln_program* program);
/** Compiles, or finds the result in a cache, or waits for cukiln_program_start. The calls below do this by themselves. */
cukiln_status cukiln_program_compile(cukiln_program* program);
/** Compiles again if a file that it was made from has changed. If that fails, the kernels keep their old code.
    `changed` becomes 1 if they have new code, whose variables start afresh. It may be null. */
cukiln_status cukiln_program_refresh(cukiln_program* program, int* changed);

/** The compiler's messages, whole and one by one. They hold until the next refresh that compiles. */
const char* cukiln_program_log(cukiln_program* program);
size_t cukiln_program_diagnostics(cukiln_program* program, const cukiln_diagnostic** diagnostics);

/** By its name, with namespaces if it has any, or by an instance's text. An instance is added if it is not too late. */
cukiln_status cukiln_program_kernel(cukiln_program* program, const char* name, cukiln_kernel** kernel);
/** A __device__, __constant__ or __managed__ variable on the calling thread's GPU. `bytes` may be null. */
cukiln_status cukiln_program_variable(cukiln_program* program, const char* name, void** address, size_t* bytes);

/** Checks the arguments against the kernel's parameters, and queues it. */
cukiln_status cukiln_kernel_launch(cukiln_kernel* kernel, cukiln_launch launch, const cukiln_argument* arguments, size_t count);

#ifdef __cplusplus
}
#endif

#endif
