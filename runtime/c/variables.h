/* What a kernel library does with a variable. The entry comes last, so that on Windows a jump can add it. */

#include "gpu.c"

CUKILN_INTERNAL cukiln_status cukiln_address_variable(void* address, cukiln_entry* entry) {
    size_t bytes = 0;
    return cukiln_locate_entry(entry, (void**)address, &bytes);
}

CUKILN_INTERNAL cukiln_status cukiln_set_variable(const void* value, cukiln_entry* entry) {
    void* address = NULL;
    size_t bytes = 0;
    cukiln_status status = cukiln_locate_entry(entry, &address, &bytes);
    return CUKILN_THEN(cukiln_gpu_copy(address, value, bytes));
}

CUKILN_INTERNAL cukiln_status cukiln_get_variable(void* value, cukiln_entry* entry) {
    void* address = NULL;
    size_t bytes = 0;
    cukiln_status status = cukiln_locate_entry(entry, &address, &bytes);
    return CUKILN_THEN(cukiln_gpu_copy(value, address, bytes));
}
