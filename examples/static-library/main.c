#include <stdio.h>

int saxpy(int count, float a, const float* x, float* y);

int main(void) {
    const float x[] = {1, 2, 3};
    float y[] = {10, 20, 30};
    const int error = saxpy(3, 2, x, y);
    if (error != 0) {
        fprintf(stderr, "no usable GPU (CUDA error %d)\n", error);
        return 77;
    }
    printf("%g %g %g\n", y[0], y[1], y[2]);
    return 0;
}
