#pragma once

#include <string_view>

/// Names that compilers and nvcc's generated code use although the source never spells them.
namespace cukiln::slice::implied {

/// The language itself needs these.
inline constexpr std::string_view by_language = "std initializer_list size_t align_val_t destroying_delete_t";

/// The wrappers that cudafe++ writes for extended lambdas, if they are enabled.
inline constexpr std::string_view by_extended_lambdas = "move forward";

/// The optimiser introduces calls to these, and looks at how they are declared.
inline constexpr std::string_view by_optimiser =
    "memcpy memmove memset memcmp mempcpy stpcpy strlen puts putchar fwrite fputc";

/// `<<<...>>>`, the launch stubs and `crt/host_runtime.h`.
inline constexpr std::string_view by_launch_code =
    "dim3 uint3 cudaError_t cudaStream_t cudaKernel_t exit atexit free cudaLaunchKernel __cudaPushCallConfiguration "
    "__cudaGetKernel __cudaLaunchKernel_helper __nv_lambda_preheader_injection";

/// Calls that the device compiler makes by itself: for `new`, `printf`, `assert` and launches from a kernel.
inline constexpr std::string_view by_device_compiler =
    "malloc free printf __assert_fail cudaGetParameterBufferV2 cudaLaunchDeviceV2 __cudaCDP2GetParameterBufferV2 "
    "__cudaCDP2LaunchDeviceV2 cudaLaunchDeviceV2_ptsz __cudaCDP2LaunchDeviceV2_ptsz";

/// Calls that Clang makes by itself: for launches, `printf` and pure virtual functions.
inline constexpr std::string_view by_clang =
    "cudaLaunchDevice cudaGetParameterBuffer cudaLaunchKernel_ptsz vprintf __cxa_pure_virtual";

/// What the host half of `crt/math_functions.hpp` defines, and what those definitions call.
inline constexpr std::string_view host_math =
    "rsqrt rcbrt sinpi cospi sincospi erfinv erfcinv normcdfinv normcdf erfcx rsqrtf rcbrtf sinpif cospif sincospif "
    "erfinvf erfcinvf normcdfinvf normcdff erfcxf min umin llmin ullmin max umax llmax ullmax";
inline constexpr std::string_view by_host_math =
    "sqrt fabs exp exp2 log log2 log1p sin cos floor round fmod copysign erfc __signbit __isnan __isinf __finite "
    "memcpy";

/// They put a position in the source into the program.
inline constexpr std::string_view positions =
    "__builtin_LINE __builtin_COLUMN __builtin_FILE __builtin_FILE_NAME __builtin_source_location";

}  // namespace cukiln::slice::implied
