/* Device functions of nvcc's that Clang's headers lack. */
template <int Size>
struct __cukiln_bits;
template <> struct __cukiln_bits<1> { unsigned char x; };
template <> struct __cukiln_bits<2> { unsigned short x; };
template <> struct __cukiln_bits<4> { unsigned x; };
template <> struct __cukiln_bits<8> { unsigned long long x; };
template <> struct __cukiln_bits<16> { unsigned x, y, z, w; };

/* Keeps an argument out of deduction, so that it converts as it would for nvcc's overloads. */
template <class T>
struct __cukiln_same {
    typedef T type;
};

#define CUKILN_LOAD(hint)                                                                                         \
    __device__ inline void __cukiln_ld##hint(const void* p, __cukiln_bits<1>& v) {                                \
        unsigned wide;                                                                                            \
        asm volatile("ld.global." #hint ".u8 %0, [%1];" : "=r"(wide) : "l"(p) : "memory");                        \
        v.x = wide;                                                                                               \
    }                                                                                                             \
    __device__ inline void __cukiln_ld##hint(const void* p, __cukiln_bits<2>& v) {                                \
        asm volatile("ld.global." #hint ".u16 %0, [%1];" : "=h"(v.x) : "l"(p) : "memory");                        \
    }                                                                                                             \
    __device__ inline void __cukiln_ld##hint(const void* p, __cukiln_bits<4>& v) {                                \
        asm volatile("ld.global." #hint ".u32 %0, [%1];" : "=r"(v.x) : "l"(p) : "memory");                        \
    }                                                                                                             \
    __device__ inline void __cukiln_ld##hint(const void* p, __cukiln_bits<8>& v) {                                \
        asm volatile("ld.global." #hint ".u64 %0, [%1];" : "=l"(v.x) : "l"(p) : "memory");                        \
    }                                                                                                             \
    __device__ inline void __cukiln_ld##hint(const void* p, __cukiln_bits<16>& v) {                               \
        asm volatile("ld.global." #hint ".v4.u32 {%0, %1, %2, %3}, [%4];"                                         \
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(p) : "memory");                           \
    }                                                                                                             \
    template <class T>                                                                                            \
    __device__ inline T __ld##hint(const T* address) {                                                            \
        static_assert(alignof(T) == sizeof(T), "no single instruction loads this type");                          \
        __cukiln_bits<sizeof(T)> bits;                                                                            \
        __cukiln_ld##hint(address, bits);                                                                         \
        return __builtin_bit_cast(T, bits);                                                                       \
    }

#define CUKILN_STORE(hint)                                                                                        \
    __device__ inline void __cukiln_st##hint(void* p, __cukiln_bits<1> v) {                                       \
        asm volatile("st.global." #hint ".u8 [%0], %1;" : : "l"(p), "r"(unsigned(v.x)) : "memory");               \
    }                                                                                                             \
    __device__ inline void __cukiln_st##hint(void* p, __cukiln_bits<2> v) {                                       \
        asm volatile("st.global." #hint ".u16 [%0], %1;" : : "l"(p), "h"(v.x) : "memory");                        \
    }                                                                                                             \
    __device__ inline void __cukiln_st##hint(void* p, __cukiln_bits<4> v) {                                       \
        asm volatile("st.global." #hint ".u32 [%0], %1;" : : "l"(p), "r"(v.x) : "memory");                        \
    }                                                                                                             \
    __device__ inline void __cukiln_st##hint(void* p, __cukiln_bits<8> v) {                                       \
        asm volatile("st.global." #hint ".u64 [%0], %1;" : : "l"(p), "l"(v.x) : "memory");                        \
    }                                                                                                             \
    __device__ inline void __cukiln_st##hint(void* p, __cukiln_bits<16> v) {                                      \
        asm volatile("st.global." #hint ".v4.u32 [%0], {%1, %2, %3, %4};"                                         \
                     : : "l"(p), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w) : "memory");                              \
    }                                                                                                             \
    template <class T>                                                                                            \
    __device__ inline void __st##hint(T* address, typename __cukiln_same<T>::type value) {                        \
        static_assert(alignof(T) == sizeof(T), "no single instruction stores this type");                         \
        __cukiln_st##hint(address, __builtin_bit_cast(__cukiln_bits<sizeof(T)>, value));                          \
    }

CUKILN_LOAD(ca)
CUKILN_LOAD(lu)
CUKILN_STORE(wb)
CUKILN_STORE(cg)
CUKILN_STORE(cs)
#undef CUKILN_LOAD
#undef CUKILN_STORE

__device__ inline float __tanhf(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

/* Clang declares these two and does not define them. */
static __device__ inline double nan(const char*) { return __builtin_nan(""); }
static __device__ inline float nanf(const char*) { return __builtin_nanf(""); }

#ifdef __CUDA_ARCH__
extern "C" __device__ inline void __cxa_pure_virtual() { __trap(); }
#endif
