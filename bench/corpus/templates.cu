// Many instances of one kernel, chosen at run time: the optimiser and the launch stubs dominate.
#include <cstdio>
#include <utility>

template <typename T, int Degree, int Unroll>
__global__ void evaluate_polynomial(const T* x, double* y, int count) {
#pragma unroll
    for (int step = 0; step < Unroll; ++step) {
        if (const int i = threadIdx.x * Unroll + step; i < count) {
            T value = 1;
#pragma unroll
            for (int power = 0; power < Degree; ++power) {
                value = value * x[i] + 1;
            }
            y[i] = static_cast<double>(value);
        }
    }
}

template <typename T, int... Choices>
void launch(int choice, const T* x, double* y, int count, std::integer_sequence<int, Choices...> /*all*/) {
    ((choice == Choices ? evaluate_polynomial<T, Choices / 4, Choices % 4 + 1><<<1, 32>>>(x, y, count) : void()), ...);
}

template <typename T>
bool is_right(void* memory) {
    T* const x = static_cast<T*>(memory);
    double* const y = static_cast<double*>(memory) + 1;
    *x = 2;
    launch(4 * 3, x, y, 1, std::make_integer_sequence<int, 32>());
    return cudaDeviceSynchronize() == cudaSuccess && *y == 15;
}

int main() {
    void* memory = nullptr;
    const bool right = cudaMallocManaged(&memory, 16) == cudaSuccess && is_right<int>(memory) &&
                       is_right<float>(memory) && is_right<double>(memory);
    std::puts(right ? "right" : "wrong");
    return right ? 0 : 1;
}
