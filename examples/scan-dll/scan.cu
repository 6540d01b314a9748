#include <thrust/device_vector.h>
#include <thrust/scan.h>

/// Replaces each value by the sum of those before it. Returns 0, or 1 if the GPU could not do it.
extern "C" int exclusive_scan(int* values, size_t count) {
    if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) {
        return 1;
    }
    try {
        thrust::device_vector<int> on_gpu(values, values + count);
        thrust::exclusive_scan(on_gpu.begin(), on_gpu.end(), on_gpu.begin());
        thrust::copy(on_gpu.begin(), on_gpu.end(), values);
        return 0;
    } catch (const std::exception&) {
        return 1;
    }
}
