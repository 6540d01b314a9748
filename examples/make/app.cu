#include <cstdio>

#include "factor.h"

__global__ void scale(float* number) { *number *= FACTOR; }

int main() {
    float number = 21;
    float* on_gpu = nullptr;
    if (const cudaError_t status = cudaMalloc(&on_gpu, sizeof number)) {
        std::fprintf(stderr, "no usable GPU: %s\n", cudaGetErrorString(status));
        return 77;
    }
    cudaMemcpy(on_gpu, &number, sizeof number, cudaMemcpyDefault);
    scale<<<1, 1>>>(on_gpu);
    cudaMemcpy(&number, on_gpu, sizeof number, cudaMemcpyDefault);
    std::printf("%g\n", number);
}
