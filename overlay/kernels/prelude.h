// Read before each source of a kernel library.
#ifdef CUKILN_DESCRIBE
// This pass is for the debugging information alone, which leaves out a parameter that is marked so.
#undef __grid_constant__
#define __grid_constant__
#undef __CUDACC_DEBUG__
#define CUKILN_INSTANCE(name, ...) extern "C" { __device__ auto cukiln_instance_##name = __VA_ARGS__; } static_assert(true, "")
#else
template <class Kernel, Kernel kernel>
struct cukiln_instance {};
#define CUKILN_INSTANCE(name, ...) static_assert(sizeof(cukiln_instance<decltype(+(__VA_ARGS__)), __VA_ARGS__>) != 0, "")
#endif
