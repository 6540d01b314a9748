// Exits with 0 if it computed the right thing, and with 77 if only the kernel could not be run.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

__global__ void compute(double* x) { *x = rsqrt(*x) + cospi(*x); }

int main() {
    std::vector<std::string> words{"b", "c", "a"};
    std::sort(words.begin(), words.end());
    std::unordered_map<int, std::shared_ptr<int>> shared{{1, std::make_shared<int>(2)}};
    const std::function<int(int)> add = [&](int x) { return x + *shared[1]; };
    const std::variant<int, std::string> either = "x";
    const auto [one, half] = std::make_tuple(std::optional<int>(1), 0.5);
    std::map<std::string, int> counts{{words[0], add(*one)}};
    std::ostringstream text;
    std::thread([&] { text << std::get<1>(either); }).join();
    text << counts["a"] << ' ' << std::mt19937()() << ' ' << std::abs(std::complex<double>(3, 4)) << ' ' << half << ' '
         << rsqrt(4.0) + cospi(1.0) << ' ' << std::chrono::milliseconds(std::chrono::seconds(2)).count() << ' '
         << std::find(words.cbegin(), words.cend(), "c") - words.begin();
    if (text.str() != "x3 3499211612 5 0.5 -0.5 2000 2") {
        return 1;
    }
    double* x = nullptr;
    double value = 4;
    if (cudaMalloc(&x, sizeof value) != cudaSuccess) {
        return 77;
    }
    cudaMemcpy(x, &value, sizeof value, cudaMemcpyHostToDevice);
    compute<<<1, 1>>>(x);
    cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
    return value == 1.5 ? 0 : 1;
}
