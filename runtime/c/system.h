/* All that the driver loader needs of the system: finding the driver, a lock, and words that threads share. */
#ifndef CUKILN_SYSTEM_H
#define CUKILN_SYSTEM_H

#include <stddef.h>

typedef void (*cukiln_function)(void);

#ifdef _WIN32
/* Declared here, so that no Windows SDK is needed. */
__declspec(dllimport) void* LoadLibraryExW(const wchar_t* name, void* reserved, unsigned long flags);
__declspec(dllimport) cukiln_function GetProcAddress(void* library, const char* name);
__declspec(dllimport) void AcquireSRWLockExclusive(void** lock);
__declspec(dllimport) void ReleaseSRWLockExclusive(void** lock);

static void* cukiln_mutex;
#define cukiln_lock() AcquireSRWLockExclusive(&cukiln_mutex)
#define cukiln_unlock() ReleaseSRWLockExclusive(&cukiln_mutex)
#define cukiln_find GetProcAddress

static void* cukiln_open_driver(void) {
    const unsigned long system32_only = 0x800;
    return LoadLibraryExW(L"nvcuda.dll", NULL, system32_only);
}
#else
#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t cukiln_mutex = PTHREAD_MUTEX_INITIALIZER;
#define cukiln_lock() pthread_mutex_lock(&cukiln_mutex)
#define cukiln_unlock() pthread_mutex_unlock(&cukiln_mutex)

static cukiln_function cukiln_find(void* library, const char* name) {
    union {
        void* data;
        cukiln_function function;
    } address;
    address.data = dlsym(library, name);
    return address.function;
}

/* A driver that the process has already loaded comes first, since its contexts and pointers have to be shared. */
static void* cukiln_open_driver(void) {
    static const char* const places[] = {"/usr/local/cuda/compat/lib/libcuda.so.1",
                                         "/usr/lib/wsl/lib/libcuda.so.1",
                                         "/usr/lib/x86_64-linux-gnu/libcuda.so.1",
                                         "/usr/lib64/libcuda.so.1",
                                         "/usr/lib64/nvidia/libcuda.so.1",
                                         "/usr/lib/libcuda.so.1",
                                         "/usr/local/nvidia/lib64/libcuda.so.1",
                                         "/usr/lib64-nvidia/libcuda.so.1",
                                         "/.singularity.d/libs/libcuda.so.1",
                                         "/run/opengl-driver/lib/libcuda.so.1"};
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    size_t at;
    for (at = 0; !library && at < sizeof places / sizeof *places; ++at) {
        library = dlopen(places[at], RTLD_NOW);
    }
    return library;
}
#endif

/* The word is volatile. Compilers without the builtins then keep its accesses in order, and x86 does the rest. */
#if defined(__GNUC__) || defined(__clang__)
#define cukiln_read(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define cukiln_publish(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#else
#define cukiln_read(word) (word)
#define cukiln_publish(word, value) ((word) = (value))
#endif

#endif
