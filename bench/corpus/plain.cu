// Only C headers: the fixed cost of a compile.
#include <cstdio>

__global__ void scale_and_add(int count, float factor, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        y[i] = factor * x[i] + y[i];
    }
}

int main() {
    constexpr int count = 1 << 16;
    float* data = nullptr;
    if (cudaMallocManaged(&data, 2 * count * sizeof(float)) != cudaSuccess) {
        return 1;
    }
    for (int i = 0; i < 2 * count; ++i) {
        data[i] = i < count ? 1.0F : 2.0F;
    }
    scale_and_add<<<count / 256, 256>>>(count, 3.0F, data, data + count);
    cudaDeviceSynchronize();
    std::printf("%g\n", data[2 * count - 1]);
    return data[2 * count - 1] == 5.0F ? 0 : 1;
}
