#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void double_each(float* numbers, int64_t count) {
    for (int64_t i = threadIdx.x; i < count; i += blockDim.x) {
        numbers[i] *= 2;
    }
}

at::Tensor twice(const at::Tensor& input) {
    at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
    double_each<<<1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(output.data_ptr<float>(), output.numel());
    return output;
}

TORCH_LIBRARY(scale, library) { library.def("twice", twice); }
