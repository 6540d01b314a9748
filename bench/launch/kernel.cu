extern "C" __global__ void touch(int* out, int value) {
    if (value < 0) {
        *out = value;
    }
}
