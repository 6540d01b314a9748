// Draws a formula of x and y, which run from -1 to 1; r and a are the distance from the middle, and the angle.

#include <cukiln/cukiln.hpp>
#include <fstream>
#include <iostream>

#include "formula.hpp"

namespace {

constexpr int side = 512;

constexpr const char* source = R"(
__global__ void draw(uchar3* pixels, int side) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < side * side) {
        const float x = (i % side + 0.5f) * 2 / side - 1, y = (i / side + 0.5f) * 2 / side - 1;
        [[maybe_unused]] const float r = hypotf(x, y), a = atan2f(y, x);
        const float level = __saturatef(0.5f + 0.5f * tanhf(FORMULA));
        pixels[i] = make_uchar3(255 * (1 - level), 255 * level * level, 255 * level);
    }
})";

std::string draw(const std::string& expression) {
    cukiln::Program program(source);
    const cukiln::Kernel kernel = program.define("FORMULA", expression).kernel("draw");
    std::string pixels(std::size_t{3} * side * side, '\0');
    void* on_gpu = nullptr;
    cukiln::check(cukiln_gpu_allocate(&on_gpu, pixels.size()));
    kernel(cukiln_cover(pixels.size() / 3, 256), on_gpu, side);
    cukiln::check(cukiln_gpu_copy(pixels.data(), on_gpu, pixels.size()));
    cukiln::check(cukiln_gpu_free(on_gpu));
    return pixels;
}

void write_bitmap(const std::string& path, const std::string& pixels) {
    const std::vector<int> header{54 + 3 * side * side, 0, 54, 40, side, side, 24 * 0x10000 + 1, 0, 0, 0, 0, 0, 0};
    std::ofstream file(path, std::ios::binary);
    file << "BM" << std::string(reinterpret_cast<const char*>(header.data()), header.size() * sizeof(int)) << pixels;
    if (!file.flush()) {
        throw std::runtime_error("cannot write " + path);
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        std::string text = argc > 1 ? argv[1] : "";
        if (argc < 2) {
            std::cout << "Type a formula, such as sin(20*r + 3*a) / r: ";
            std::getline(std::cin, text);
        }
        const std::string path = argc > 2 ? argv[2] : "formula.bmp";
        write_bitmap(path, draw(Formula::to_cuda(text)));
        std::cout << "wrote " << path << '\n';
        return 0;
    } catch (const cukiln::Failure& failure) {
        const bool lacks_gpu = failure.status == CUKILN_NO_DRIVER || failure.status == CUKILN_NO_GPU;
        std::cerr << (lacks_gpu ? "no usable GPU: " : "") << failure.what() << '\n';
        return lacks_gpu ? 77 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
