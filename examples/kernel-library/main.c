#include <stdio.h>

#include "saxpy.h"

int main(void) {
    float numbers[2][3] = {{1, 2, 3}, {10, 20, 30}};
    void* memory = NULL;
    cukiln_status status = saxpy_gpu_allocate(&memory, sizeof numbers);
    if (status == CUKILN_OK) {
        float* const x = memory;
        saxpy_gpu_copy(x, numbers, sizeof numbers);
        status = saxpy_run(cukiln_cover(3, 256), 3, 2.0f, x, x + 3);
    }
    status = status ? status : saxpy_gpu_copy(numbers, memory, sizeof numbers);
    if (status != CUKILN_OK) {
        fprintf(stderr, "no usable GPU: %s\n", saxpy_gpu_message(status));
        return 77;
    }
    printf("%g %g %g\n", numbers[1][0], numbers[1][1], numbers[1][2]);
    return saxpy_gpu_free(memory);
}
