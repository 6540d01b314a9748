// Exits with 0 if it computed the right thing, and with 77 if there is no GPU.
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <vector>

int main() {
    if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) {
        return 77;
    }
    std::vector<int> values{5, 3, 9, 1};
    thrust::device_vector<int> on_gpu(values.begin(), values.end());
    thrust::sort(on_gpu.begin(), on_gpu.end());
    thrust::exclusive_scan(on_gpu.begin(), on_gpu.end(), on_gpu.begin());
    thrust::copy(on_gpu.begin(), on_gpu.end(), values.begin());
    return values == std::vector<int>{0, 1, 4, 9} ? 0 : 1;
}
