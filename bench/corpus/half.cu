// fp16 and bf16 arithmetic and conversions.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>

__global__ void dot(int pairs, float* result) {
    __half2 sum = __float2half2_rn(0.0F);
    for (int i = 0; i < pairs; ++i) {
        sum = __hfma2(__floats2half2_rn(1.0F, 2.0F), __half2half2(__int2half_rn(i)), sum);
    }
    const __nv_bfloat16 doubled = __float2bfloat16(2.0F) * __float2bfloat16(__half2float(sum.x + sum.y));
    *result = __bfloat162float(doubled);
}

int main() {
    float* result = nullptr;
    if (cudaMallocManaged(&result, sizeof(float)) != cudaSuccess) {
        return 1;
    }
    dot<<<1, 1>>>(4, result);
    cudaDeviceSynchronize();
    std::printf("%g\n", *result);
    return *result == 36.0F ? 0 : 1;
}
