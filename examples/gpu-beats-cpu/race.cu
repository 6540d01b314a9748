// cukiln run race.cu -O2
#include <chrono>
#include <cstdio>

__host__ __device__ unsigned scramble(unsigned x) {
    for (int round = 0; round < 200; ++round) {
        x = (x ^ x >> 15) * 2654435761U;
    }
    return x;
}

__global__ void add_all(unsigned* sum) { atomicAdd(sum, scramble(blockIdx.x * blockDim.x + threadIdx.x)); }

int main() {
    using Clock = std::chrono::steady_clock;
    const unsigned count = 1 << 22;
    unsigned *on_gpu, gpu_sum = 0, cpu_sum = 0;
    if (cudaMalloc(&on_gpu, sizeof gpu_sum) != cudaSuccess || cudaMemset(on_gpu, 0, sizeof gpu_sum) != cudaSuccess) {
        std::fputs("no usable GPU\n", stderr);
        return 77;
    }
    const auto start = Clock::now();
    for (unsigned i = 0; i < count; ++i) {
        cpu_sum += scramble(i);
    }
    const auto middle = Clock::now();
    add_all<<<count / 256, 256>>>(on_gpu);
    cudaMemcpy(&gpu_sum, on_gpu, sizeof gpu_sum, cudaMemcpyDeviceToHost);
    const std::chrono::duration<double, std::milli> cpu = middle - start, gpu = Clock::now() - middle;
    std::printf("CPU %.2f ms, GPU %.2f ms, %s sums\n", cpu.count(), gpu.count(),
                cpu_sum == gpu_sum ? "equal" : "different");
    return cpu_sum != gpu_sum;
}
