/* nvcc's keywords, where Clang would drop them without a word. */
#define CUKILN_REFUSE(text) _Pragma(#text)

#undef __managed__
#define __managed__ \
    CUKILN_REFUSE(GCC error "the Clang engine cannot register __managed__ variables; use cudaMallocManaged")
#undef __cluster_dims__
#define __cluster_dims__(...) \
    CUKILN_REFUSE(GCC error "the Clang engine has no __cluster_dims__; give the size to cudaLaunchKernelEx")
#undef __maxnreg__
#define __maxnreg__(...) \
    CUKILN_REFUSE(GCC error "the Clang engine has no __maxnreg__; use __launch_bounds__ or -maxrregcount")
#undef __block_size__
#define __block_size__(...) CUKILN_REFUSE(GCC error "the Clang engine has no __block_size__; give the size at the launch")

/* nvcc never runs the constructor of a __shared__ variable, and Clang refuses to skip it.
   cukiln rewrites the declarations of barriers and pipeline states to use this. */
template <class T>
struct __cukiln_unconstructed {
    alignas(T) unsigned char bytes[sizeof(T)];
    __device__ T& get() { return reinterpret_cast<T&>(bytes); }
};
