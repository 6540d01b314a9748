#include "nvrtc/standard_headers.hpp"

#include "support/format.hpp"
#include "templates.hpp"

namespace cukiln::nvrtc {
namespace {

constexpr std::string_view in_libcudacxx =
    "algorithm array atomic bit bitset cfloat chrono climits cmath complex concepts cstddef cstdint cstdlib cstring "
    "expected functional initializer_list iterator limits mdspan memory numbers numeric optional ratio span tuple "
    "type_traits utility variant";

/// Older releases of libcu++ define these only under the compiler's names.
constexpr std::string_view float_limits = "MIN MAX EPSILON DIG MANT_DIG MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP";

NamedTexts make_headers() {
    NamedTexts headers;
    for (const std::string_view name : split(in_libcudacxx, " ")) {
        headers[std::string(name)] =
            formatted("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", name);
    }
    // Older releases of libcu++ have algorithms, but no header by that name.
    headers["algorithm"] = "#if __has_include(<cuda/std/algorithm>)\n" + headers["algorithm"] + "#else\n" +
                           replace_all(headers["algorithm"], "std/algorithm", "std/__algorithm_") + "#endif\n";
    headers["cmath"] += "#include <math.h>\n";
    headers["math.h"] = templates::nvrtc_math;
    headers["cstdio"] = "namespace std { using ::printf; }\n";
    for (const std::string_view name : {"float", "limits", "stddef", "stdint"}) {
        headers[formatted("{}.h", name)] = formatted("#include <cuda/std/c{}>\n", name);
    }
    headers["cfloat"] += "#include <float.h>\n";
    headers["float.h"] += "#include <cuda/std/climits>\n#ifndef FLT_MAX\n";
    for (const std::string_view name : split(float_limits, " ")) {
        headers["float.h"] += formatted("#define FLT_{0} __FLT_{0}__\n#define DBL_{0} __DBL_{0}__\n", name);
    }
    headers["float.h"] += "#endif\n";
    for (const char* const built_in : {"assert.h", "cassert", "stdbool.h", "stdio.h", "stdlib.h", "string.h",
                                       "cuda_runtime.h", "device_launch_parameters.h"}) {
        headers[built_in] = "";
    }
    return headers;
}

}  // namespace

const NamedTexts& standard_headers() {
    static const NamedTexts headers = make_headers();
    return headers;
}

}  // namespace cukiln::nvrtc
