// Every kind of parameter, variable and launch that a kernel library has. every_main.c checks the results.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstddef>
#include <cstdint>

namespace shapes {

/// How a value is combined.
enum class Mode : std::uint8_t {
    add,  ///< The sum.
    multiply = 200,
};
enum Wide : long long { far_away = 1LL << 40, below = -5 };

struct Base {
    int id;
};

/** Has a gap, a base class, a union and bit-fields. */
struct alignas(32) Settings : Base {
    float4 colour;  // Red first.
    Mode mode;
    double weights[2][2];
    union {
        int whole;
        float real;
    };
    std::uint32_t low : 3, : 2, high : 27;
    std::size_t count;
};

struct Node {
    const Node* next;
    std::int64_t value;
};

#pragma pack(push, 1)
struct Packed {
    char tag;
    int value;
};
#pragma pack(pop)

}  // namespace shapes

struct Three {
    unsigned char a, b, c;
};

/// What each result is multiplied by.
__constant__ float factors[4];
__device__ shapes::Node head;
__managed__ int visits;

/// Writes each argument back as a double.
__global__ void scalars(float a, double b, char c, bool d, short e, std::uint64_t f, float g, shapes::Wide h,
                        double* out) {
    const double all[] = {a, b, double(c), double(d), double(e), double(f), g, double(h)};
    for (int i = 0; i < 8; ++i) {
        out[i] = all[i];
    }
}

__global__ void structs(Three three, float2 pair, const __grid_constant__ shapes::Settings settings, __half half,
                        __nv_bfloat162 brain, shapes::Packed packed, dim3 size, double* __restrict__ out) {
    const double all[] = {double(three.a + three.b + three.c),
                          pair.x + pair.y,
                          settings.id + settings.colour.w + settings.weights[1][0] + settings.real,
                          double(int(settings.mode) + settings.low + settings.high + settings.count),
                          __half2float(half),
                          __bfloat162float(brain.y),
                          double(packed.tag + packed.value),
                          double(size.z)};
    for (int i = 0; i < 8; ++i) {
        out[i] = all[i];
    }
}

extern "C" __global__ void variables(double* out) {
    out[0] = factors[3] * head.value + head.next->value;
    head.value = 5;
    ++visits;
}

/// Adds `N` to each item.
template <class T, int N>
__global__ void add(T* items) {
    atomicAdd(&items[threadIdx.x], T(N));
}
CUKILN_INSTANCE(add_two, add<double, 2>);
template __global__ void add<int, 1>(int*);

__global__ void reverse(double* out, int count) {
    extern __shared__ int numbers[];
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        numbers[i] = i;
    }
    __syncthreads();
    out[0] = numbers[count - 1];
}

__global__ void whole_grid(int* total, double* out) {
    atomicAdd(total, 1);
    cooperative_groups::this_grid().sync();
    out[0] = *total;
}

__global__ void cluster_size(double* out) {
#if __CUDA_ARCH__ >= 900
    out[0] = cooperative_groups::this_cluster().num_blocks();
#endif
}

__global__ void nothing() {}
