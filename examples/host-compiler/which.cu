#include <cstdio>

__global__ void greet() { printf("Hello from the GPU\n"); }

int main() {
    std::printf("The host code is from %s\n", __VERSION__);
    greet<<<1, 1>>>();
    if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
        std::fprintf(stderr, "no usable GPU (CUDA error %d)\n", error);
        return 77;
    }
}
