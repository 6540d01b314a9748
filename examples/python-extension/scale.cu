#include "factor.h"

/// Multiplies one number by FACTOR.
__global__ void run(float* number) { *number *= FACTOR; }
