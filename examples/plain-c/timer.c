#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
    const size_t size = 64 << 20;
    void* memory = NULL;
    cudaError_t error = cudaMalloc(&memory, size);
    if (error != cudaSuccess) {
        fprintf(stderr, "no usable GPU (CUDA error %d)\n", error);
        return 77;
    }
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start, NULL);
    cudaMemset(memory, 42, size);
    cudaEventRecord(stop, NULL);

    unsigned char last = 0;
    float milliseconds = 0;
    cudaMemcpy(&last, (char*)memory + size - 1, 1, cudaMemcpyDeviceToHost);
    error = cudaEventElapsedTime(&milliseconds, start, stop);
    printf("filled with %d in %.3f ms\n", last, milliseconds);
    cudaFree(memory);
    return error != cudaSuccess;
}
