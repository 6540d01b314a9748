#include <cstdio>

__global__ void greet() { printf("Hello from GPU thread %u\n", threadIdx.x); }

int main() {
    int devices = 0;
    if (const cudaError_t error = cudaGetDeviceCount(&devices); error != cudaSuccess) {
        std::fprintf(stderr, "no usable GPU (CUDA error %d)\n", error);
        return 77;
    }
    greet<<<1, 4>>>();
    const cudaError_t launched = cudaGetLastError();
    if (const cudaError_t error = launched != cudaSuccess ? launched : cudaDeviceSynchronize(); error != cudaSuccess) {
        std::fprintf(stderr, "the kernel failed: %s\n", cudaGetErrorString(error));
        return 1;
    }
}
