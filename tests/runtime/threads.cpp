// 16 threads compile, launch, refresh and release a few variants at once. Given an argument, they also check the
// results.

#include <atomic>
#include <cukiln/cukiln.hpp>
#include <iostream>
#include <thread>

namespace {

constexpr const char* source = "template <int M> __global__ void put(int* out, int add) { *out = N * M + add; }";

bool work(int thread, bool checks, cukiln::Program shared) {
    void* memory = nullptr;
    cukiln::check(cukiln_gpu_allocate(&memory, sizeof(int)));
    bool is_right = true;
    const auto expect = [&](int wanted) {
        int result = 0;
        cukiln::check(cukiln_gpu_copy(&result, memory, sizeof result));
        is_right &= !checks || result == wanted;
    };
    for (int round = 0; round < 20; ++round) {
        const int variant = (thread + round) % 6;
        cukiln::Program program(source);
        program.define("N", std::to_string(variant)).instance("put<100>");
        if (round % 2 == 0) {
            program.start();
        }
        program.kernel("put<100>")(cukiln_cover(1, 1), memory, thread);
        expect(100 * variant + thread);
        shared.refresh();
        shared.kernel("put<2>")(cukiln_cover(1, 1), memory, round);
        expect(14 + round);
    }
    cukiln::check(cukiln_gpu_free(memory));
    return is_right;
}

}  // namespace

int main(int argc, char** /*argv*/) try {
    cukiln::Program shared(source);
    shared.define("N", "7").instance("put<2>");
    std::atomic<int> right = 0;
    std::vector<std::jthread> threads;
    threads.reserve(16);
    for (int thread = 0; thread < 16; ++thread) {
        threads.emplace_back([&, thread] { right += work(thread, argc > 1, shared) ? 1 : 0; });
    }
    threads.clear();
    std::cout << right << " threads were right\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
