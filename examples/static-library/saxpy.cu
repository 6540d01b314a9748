__device__ float multiply_add(float a, float x, float y);

__global__ void saxpy_kernel(int count, float a, const float* x, float* y) {
    if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count) {
        y[i] = multiply_add(a, x[i], y[i]);
    }
}

/// y = a * x + y. Returns a CUDA error code.
extern "C" int saxpy(int count, float a, const float* x, float* y) {
    const size_t size = count * sizeof(float);
    float* both = nullptr;
    if (const cudaError_t error = cudaMalloc(&both, 2 * size); error != cudaSuccess) {
        return error;
    }
    cudaMemcpy(both, x, size, cudaMemcpyHostToDevice);
    cudaMemcpy(both + count, y, size, cudaMemcpyHostToDevice);
    saxpy_kernel<<<(count + 255) / 256, 256>>>(count, a, both, both + count);
    cudaMemcpy(y, both + count, size, cudaMemcpyDeviceToHost);
    cudaFree(both);
    return cudaGetLastError();
}
