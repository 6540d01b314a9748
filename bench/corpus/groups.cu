// A block reduction with cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>

namespace cg = cooperative_groups;

__global__ void sum_of_ranks(int* total) {
    const cg::thread_block block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    const int sum = cg::reduce(warp, static_cast<int>(block.thread_rank()), cg::plus<int>());
    if (warp.thread_rank() == 0) {
        atomicAdd(total, sum);
    }
}

int main() {
    int* total = nullptr;
    if (cudaMallocManaged(&total, sizeof(int)) != cudaSuccess) {
        return 1;
    }
    *total = 0;
    sum_of_ranks<<<1, 128>>>(total);
    cudaDeviceSynchronize();
    std::printf("%d\n", *total);
    return *total == 127 * 128 / 2 ? 0 : 1;
}
