// Thrust's scan and sort.
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstdio>

int main() {
    thrust::device_vector<int> values(1000, 1);
    thrust::exclusive_scan(values.begin(), values.end(), values.begin());
    thrust::sort(values.begin(), values.end(), thrust::greater<int>());
    const int largest = values[0];
    std::printf("%d\n", largest);
    return largest == 999 ? 0 : 1;
}
