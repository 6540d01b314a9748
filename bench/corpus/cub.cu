// One block-wide and one device-wide algorithm from CUB.
#include <cstdio>
#include <cub/cub.cuh>

constexpr int count = 256;

__global__ void running_count(int* values) {
    using Scan = cub::BlockScan<int, count>;
    __shared__ Scan::TempStorage storage;
    Scan(storage).InclusiveSum(1, values[threadIdx.x]);
}

int main() {
    int* values = nullptr;
    if (cudaMallocManaged(&values, (count + 1) * sizeof(int)) != cudaSuccess) {
        return 1;
    }
    running_count<<<1, count>>>(values);
    void* scratch = nullptr;
    std::size_t size = 0;
    cub::DeviceReduce::Sum(scratch, size, values, values + count, count);
    cudaMalloc(&scratch, size);
    cub::DeviceReduce::Sum(scratch, size, values, values + count, count);
    cudaDeviceSynchronize();
    std::printf("%d\n", values[count]);
    return values[count] == count * (count + 1) / 2 ? 0 : 1;
}
