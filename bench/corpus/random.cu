// An estimate of pi with cuRAND's device API.
#include <curand_kernel.h>

#include <cmath>
#include <cstdio>

constexpr int throws = 1000;

__global__ void throw_darts(unsigned* hits) {
    curandStatePhilox4_32_10_t state;
    curand_init(1234, blockIdx.x * blockDim.x + threadIdx.x, 0, &state);
    unsigned inside = 0;
    for (int i = 0; i < throws; ++i) {
        inside += hypotf(curand_uniform(&state), curand_uniform(&state)) <= 1.0F ? 1 : 0;
    }
    atomicAdd(hits, inside);
}

int main() {
    unsigned* hits = nullptr;
    if (cudaMallocManaged(&hits, sizeof(unsigned)) != cudaSuccess) {
        return 1;
    }
    *hits = 0;
    throw_darts<<<8, 128>>>(hits);
    cudaDeviceSynchronize();
    const double pi = 4.0 * *hits / (8 * 128 * throws);
    std::printf("%.2f\n", pi);
    return std::fabs(pi - 3.14159) < 0.02 ? 0 : 1;
}
