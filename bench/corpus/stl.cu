// A small kernel in a host program that leans on the standard library.
#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

__global__ void count_letters(const char* text, int length, unsigned* counts) {
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        atomicAdd(&counts[static_cast<unsigned char>(text[i])], 1U);
    }
}

template <typename T>
std::unique_ptr<T, cudaError_t (*)(void*)> to_device(const std::vector<T>& values) {
    T* copy = nullptr;
    cudaMalloc(&copy, values.size() * sizeof(T));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return {copy, cudaFree};
}

int main() {
    std::mt19937 generator(7);
    std::vector<char> text(10000);
    std::generate(text.begin(), text.end(), [&] { return static_cast<char>('a' + generator() % 26); });
    std::map<char, unsigned> expected;
    for (const char letter : text) {
        ++expected[letter];
    }

    std::vector<unsigned> counts(256);
    const auto device_text = to_device(text);
    const auto device_counts = to_device(counts);
    count_letters<<<1, 128>>>(device_text.get(), static_cast<int>(text.size()), device_counts.get());
    cudaMemcpy(counts.data(), device_counts.get(), counts.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);

    std::ostringstream report;
    report << std::accumulate(counts.begin(), counts.end(), 0U) << " letters";
    std::cout << report.str() << '\n';
    return std::all_of(expected.begin(), expected.end(),
                       [&](const auto& entry) { return counts[entry.first] == entry.second; })
               ? 0
               : 1;
}
