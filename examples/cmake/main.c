#include <cukiln/cukiln.h>
#include <stdio.h>

#include "scale.h"

int main(void) {
    float number = 21;
    void* on_gpu = NULL;
    cukiln_status status = cukiln_gpu_allocate(&on_gpu, sizeof number);
    status = status ? status : cukiln_gpu_copy(on_gpu, &number, sizeof number);
    status = status ? status : scale_run(cukiln_cover(1, 1), on_gpu);
    status = status ? status : cukiln_gpu_copy(&number, on_gpu, sizeof number);
    if (status != CUKILN_OK) {
        fprintf(stderr, "no usable GPU: %s\n", cukiln_gpu_message(status));
        return 77;
    }
    printf("%g\n", number);
    return 0;
}
