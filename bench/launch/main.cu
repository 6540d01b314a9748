// What one launch costs the host through each interface. Batches of each take turns, and the median batch counts.

#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cukiln/cukiln.hpp>
#include <fstream>
#include <functional>
#include <sstream>

#include "kernel.cu"
#include "library.h"

int main(int, char** argv) {
    constexpr int batch = 200;
    constexpr int rounds = 1500;
    std::stringstream text;
    text << std::ifstream(argv[1]).rdbuf();
    const std::string source = text.str();
    int* out = nullptr;
    int value = 1;
    cudaMalloc(&out, sizeof(int));
    cudaFunction_t function = nullptr;
    cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(touch));
    void* arguments[] = {&out, &value};
    const cukiln_launch one = cukiln_cover(1, 1);
    const cukiln::Program program(source);
    const cukiln::Kernel kernel = program.kernel("touch");
    int failures = 0;
    const std::vector<std::pair<const char*, std::function<void()>>> ways{
        {"cuLaunchKernel", [&] { failures += cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0); }},
        {"<<<>>>", [&] { touch<<<1, 1>>>(out, value); }},
        {"kernel library", [&] { failures += library_touch(one, out, value); }},
        {"libcukiln, a kernel that is held", [&] { kernel(one, out, value); }},
        {"libcukiln, looked up by name", [&] { program.kernel("touch")(one, out, value); }},
        {"libcukiln, from source each time", [&] { cukiln::Program(source).kernel("touch")(one, out, value); }},
    };
    std::vector<std::vector<double>> times(ways.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t way = 0; way < ways.size(); ++way) {
            const auto start = std::chrono::steady_clock::now();
            for (int launch = 0; launch < batch; ++launch) {
                ways[way].second();
            }
            times[way].push_back(
                std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / batch);
            failures += cudaDeviceSynchronize();
        }
    }
    for (std::size_t way = 0; way < ways.size(); ++way) {
        std::sort(times[way].begin(), times[way].end());
        const double median = times[way][rounds / 2];
        const double bare = times[0][rounds / 2];
        std::printf("%-34s %6.0f ns  %+5.0f ns  %+5.1f%%\n", ways[way].first, median, median - bare,
                    100 * (median / bare - 1));
    }
    return failures != 0;
}
