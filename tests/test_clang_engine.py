"""The Clang engine takes nvcc's options and dialect, and differs from it in nothing silently."""

import re

import pytest
from conftest import HAS_GPU, HELLO

WINDOWS = "--cukiln-target=x86_64-windows-gnu"

DIALECT = """#include <cassert>
#include <cstdio>
#include <cuda/barrier>
#include <cuda/std/chrono>
#include <cuda_fp16.h>
#ifdef _WIN32
#include <Windows.h>
#include <intrin.h>
#include <omp.h>
#endif
static_assert(__CUDACC_VER_MAJOR__ >= 12);
static __constant__ int set_by_host;
namespace { __device__ int read_by_host = 5; }
struct Shape { __device__ virtual int sides() = 0; __device__ virtual ~Shape() {} };
struct Triangle : Shape { __device__ int sides() override { return 3; } };
template <class F> __global__ void apply(int* p, F f) { p[7] = f(); }
__global__ void k(int* p, float4* v) {
    __shared__ cuda::barrier<cuda::thread_scope_block> first, more[2];
    init(&first, 1), init(&more[1], 1);
    first.arrive_and_wait(), more[1].arrive_and_wait();
    assert(p != nullptr);
    asm("mov.u32 %0, %laneid; add.u32 %0, %0, %1;" : "=r"(p[0]) : "r"(1) "r"(2));
    __stcs(p + 1, 2), __stcg(p + 2, __ldca(p + 1) + 1), __stwb(v, make_float4(1, 2, 3, 4));
    p[3] = __ldlu(v).w;
    p[4] = set_by_host;
    Shape* shape = new Triangle;
    p[5] = shape->sides() + isnan(nan(""));
    delete shape;
    p[6] = __half2int_rn(__float2half(M_PI));
}
int main() {
    printf("%d %g %u %d %d:", min(1, 2), max(1.5f, 2.5), max(1u, 3), isfinite(1.0), clock() >= 0);
    int *p = nullptr, values[9] = {}, nine = 9;
    if (cudaMalloc(&p, 64) == cudaSuccess) {
        cudaMemcpyToSymbol(set_by_host, &nine, sizeof nine);
        k<<<1, 1>>>(p, reinterpret_cast<float4*>(p + 12));
        apply<<<1, 1>>>(p, [nine] __device__ { return nine + 1; });
        cudaMemcpy(values, p, 32, cudaMemcpyDeviceToHost);
        cudaMemcpyFromSymbol(&values[8], read_by_host, sizeof(int));
        for (int value : values) printf(" %d", value);
    }
}
"""
ARITHMETIC = """extern "C" __global__ void k(float* p) {
    p[0] = sqrtf(p[1]); p[2] = p[3] / p[4]; p[5] = p[6] * p[7] + p[8];
}
"""


@pytest.mark.parametrize(
    "options",
    [
        ["-o", "a.exe"],
        ["-o", "a.exe", "-G", "-g"],
        ["-o", "a.exe", "-rdc=true", "-lineinfo"],
        ["-o", "a", "--engine=clang", "-O2"],
    ],
    ids=str,
)
def test_nvccs_dialect(project, execute, options):
    project.write("a.cu", DIALECT)
    report = project.make("a.cu", "--extended-lambda", "--cukiln-explain", *options).stderr
    assert "whole files" not in report and "warning" not in report
    assert execute(options[1]).stdout == "1 2.5 3 1 1:" + (" 1 2 3 4 9 4 3 10 5" if HAS_GPU else "")


def test_bessel_functions_in_strict_host_code(project, execute):
    total = "j0(x) + j1(x) + jn(2, x) + y0(x) + y1(x) + yn(2, x)"
    project.write("a.cu", f'#include <cstdio>\nint main(int n, char**) {{ double x = n; printf("%.3f", {total}); }}\n')
    project.make("a.cu", "-std=c++17", "-o", "a.exe")
    assert execute("a.exe").stdout == "-1.023"


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-O0",
        "-Xcompiler=-ffast-math",
        "--use_fast_math",
        "-prec-sqrt=false",
        "-prec-div=false",
        "-ftz=true",
        "-fmad=false",
    ],
)
def test_arithmetic_is_nvccs(project, options):
    project.write("a.cu", ARITHMETIC)

    def instructions(compile, *more):
        compile("-ptx", "a.cu", *options.split(), *more)
        return sorted(re.findall(r"\b(?:sqrt|div|fma|mul|add)\.[\w.]*f32", project.read("a.ptx").decode()))

    expected = instructions(project.nvcc)
    assert len(expected) >= 3 and instructions(project.cukiln, WINDOWS) == expected


@pytest.mark.parametrize(
    ("code", "way_out"),
    [
        ("__managed__ int x;", "cudaMallocManaged"),
        ("__global__ void __cluster_dims__(2, 1, 1) k() {}", "cudaLaunchKernelEx"),
        ("__global__ void __maxnreg__(32) k() {}", "-maxrregcount"),
        ("__global__ void __block_size__((32, 1, 1)) k() {}", "at the launch"),
    ],
)
def test_what_clang_would_ignore_is_an_error(project, code, way_out):
    project.write("a.cu", code + "\n")
    result = project.cukiln("-c", "a.cu", "-arch=sm_90", WINDOWS, check=False)
    assert result.returncode != 0 and re.search(f"a.cu:1:.*error.*{way_out}", result.stderr)


@pytest.mark.parametrize(
    "pointer", ["(float4*)&tile[i]", "(const float4*)(tile + i)", "reinterpret_cast<float4*>(&tile[i])"]
)
def test_a_cast_pointer_is_aligned_as_under_nvcc(project, pointer):
    project.write(
        "a.cu",
        f"__global__ void k(float4* p, int i) {{ extern __shared__ float tile[]; *p = *{pointer}; p[1].x = sizeof(float4*) & i; }}",
    )
    project.build("-ptx", "a.cu", WINDOWS)
    assert project.read("a.ptx").count(b"ld.shared") == 1


def test_the_toolkits_assembly_gets_whole_pointers(project):
    project.write(
        "a.cu",
        """#include <cuda_bf16.h>
__global__ void k(__half2* p, __nv_bfloat162* q, size_t* s, const __grid_constant__ int c) {
    atomicAdd(p, __ldcs(p + 1)), __stcs(q, __ldg(q + 1)), atomicAdd(q, q[2]), *s = __cvta_generic_to_grid_constant(&c);
}
""",
    )
    project.build("-ptx", "-arch=sm_90", "a.cu", WINDOWS)
    ptx = project.read("a.ptx").decode()
    assert "ld.global.cs" in ptx and not re.search(r"\[%r\d|cvta[\w.]*u32", ptx)


def test_a_kernel_launches_a_kernel(project, execute):
    project.write(
        "a.cu",
        '#include <cstdio>\n__global__ void k(int n) { printf("%d", n); if (n) k<<<1, 1>>>(n - 1); }\nint main() { k<<<1, 1>>>(2); cudaDeviceSynchronize(); }',
    )
    project.make("a.cu", "-rdc=true", "-o", "a.exe")
    assert execute("a.exe").stdout == ("210" if HAS_GPU else "")


def test_ptx_is_embedded_and_ptxas_optimises_without_being_asked(project):
    project.write("a.cu", HELLO)
    project.build("-c", "a.cu", "--no-compress", WINDOWS)
    assert b".target sm_75" in project.read("a.o")
    [ptxas] = [
        line
        for line in project.cukiln("-c", "a.cu", WINDOWS, "--cukiln-graph").stdout.splitlines()
        if "ptxas -" in line
    ]
    assert " -O" not in ptxas and " -g" not in ptxas


@pytest.mark.parametrize("options", [[], ["-rdc=true"], ["-g", "-lineinfo"]], ids=str)
def test_edits(project, options):
    # Other tests fetch headers into the shared home, and a new header is a reason to rebuild.
    project.environment["CUKILN_HOME"] = str(project / "home")
    arguments = ["-c", "a.cu", WINDOWS, *options]
    project.write("h.h", "inline int unused() { return 1; }\n")
    source = '#include "h.h"\n' + HELLO
    project.write("a.cu", source)
    assert "clang for sm_75" in project.build(*arguments)
    assert project.build(*arguments) == set()
    for old, new, reruns_device in [("hello", "howdy", "-g" in options), ("= 7", "= 8", True)]:
        source = source.replace(old, new)
        project.write("a.cu", source)
        stages = project.build(*arguments)
        assert "clang for the host" in stages and (reruns_device or "clang for sm_75" not in stages)
        project.build(*arguments, "-o", "uncached.o", "--cukiln-no-cache")
        assert project.read("a.o") == project.read("uncached.o")
    project.write("h.h", "inline int unused() { return misspelt; }\n")
    assert "h.h:1:" in project.cukiln(*arguments, check=False).stderr


def test_warnings_come_once_and_at_todays_lines(project):
    for line in (1, 2):
        project.write(
            "a.cu",
            "\n" * (line - 1)
            + "static int used() { return 1; } inline int f() { return used(); } __global__ void k() { int spare; }\n",
        )
        warnings = re.findall(r".*warning.*", project.cukiln("-c", "a.cu", WINDOWS, "-Xcompiler=-Wall").stderr)
        assert len(warnings) == 1 and warnings[0].startswith(f"a.cu:{line}:") and "'spare'" in warnings[0]


def test_ptx_with_dependencies(project):
    project.write("a.cu", HELLO)
    project.cukiln("-ptx", "a.cu", WINDOWS, "-MMD")
    assert b".entry" in project.read("a.ptx") and b"a.cu" in project.read("a.d")


def test_a_mingw_host_compiler_chooses_the_engine(project):
    project.write("a.cu", HELLO + "static_assert(sizeof(long) == 4 && sizeof(wchar_t) == 2);\n")
    project.build("-c", "a.cu", "-ccbin", "x86_64-w64-mingw32-g++", "-MMD")
    assert project.read("a.o")[:2] == b"\x64\x86" and project.read("a.d").split()[:3] == [b"a.o", b":", b"a.cu"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.cu", "only compiles"),
        ("-c a.cu --keep", "--keep"),
        ("-dc a.cu -dlto", "-dlto"),
        ("-c a.cu -arch=sm_1", "sm_1"),
    ],
)
def test_what_the_drop_in_cannot_do_for_windows(project, arguments, message):
    project.write("a.cu", HELLO)
    result = project.cukiln(*arguments.split(), WINDOWS, check=False)
    assert result.returncode != 0 and message in result.stderr
    assert [path.name for path in project.folder.iterdir()] == ["a.cu"]
