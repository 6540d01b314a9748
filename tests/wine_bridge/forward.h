#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void* find(const char* name) {
    void* library = dlopen(LIBRARY, RTLD_NOW);
    void* function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "wine bridge: %s\n", dlerror());
        abort();
    }
    return function;
}

/* The compiler converts between the two calling conventions, structures by value included. */
#define FORWARD(result, name, parameters, arguments)                                   \
    __attribute__((ms_abi, force_align_arg_pointer)) result bridge_##name parameters { \
        static result(*cukiln_real) parameters;                                         \
        cukiln_real = cukiln_real ? cukiln_real : find(#name);                          \
        return cukiln_real arguments;                                                  \
    }
