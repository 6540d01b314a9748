"""libcukiln, with the real NVRTC and nvJitLink. Without a GPU the driver is a stand-in, and no kernel runs."""

import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import BIN, CUKILN, HAS_GPU, ROOT, needs_gpu, needs_no_gpu

LIBRARY = BIN.parent / "lib/libcukiln.so.0"
SIZED = "struct P { char bytes[N]; }; __global__ void k(P) {}\n"


@pytest.fixture
def script(project, stand_in):
    def script(text, driver=not HAS_GPU, env=None, **settings):
        environment = {"LIBCUKILN": str(LIBRARY), "PYTHONPATH": str(ROOT / "tests/runtime"), **(env or {})}
        environment.update(stand_in.environment(**settings) if driver else {})
        code = f"from binding import *\nSIZED = {SIZED!r}\n{textwrap.dedent(text)}"
        return project.run(sys.executable, "-c", code, env=environment).stdout

    return script


def test_exports_are_the_c_api_alone(project):
    exported = set(project.run("nm", "-D", "--defined-only", "-j", LIBRARY).stdout.split())
    headers = "".join((ROOT / "runtime/include/cukiln" / name).read_text() for name in ("cukiln.h", "gpu.h"))
    assert exported == set(re.findall(r"(cukiln_\w+)\(", headers))
    assert "libstdc++" not in project.run("readelf", "-d", LIBRARY).stdout


@pytest.mark.parametrize(("compiler", "standard"), [("gcc", "-std=c99"), ("gcc", "-std=c11"), ("g++", "-std=c++11")])
def test_headers_suit_old_compilers(project, stand_in, compiler, standard):
    project.write(
        "main.c",
        """#include <cukiln/cukiln.h>
#ifdef __cplusplus
#include <cukiln/cukiln.hpp>
#endif
int main(void) {
    cukiln_program* program; cukiln_kernel* kernel; int n = 1; cukiln_argument arguments[] = {CUKILN_ARGUMENT(n)};
    if (cukiln_program_from_text("k.cu", "__global__ void k(float) {}", &program) || cukiln_program_kernel(program, "k", &kernel)) return 1;
    return cukiln_kernel_launch(kernel, cukiln_cover(1, 1), arguments, 1) == CUKILN_WRONG_ARGUMENTS ? 2 : 0;
}""",
    )
    project.run(
        compiler,
        standard,
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "main.c",
        *project.flags("-lcukiln"),
        "-o",
        "app",
    )
    assert project.run("./app", env=stand_in.environment(), check=False).returncode == (
        2 if standard == "-std=c11" else 0
    )


def test_errors_have_file_line_and_message(script):
    script("""
        p = Program('#include <cuda_fp16.h>\\n#include "my (1).h"\\n__global__ void k() {\\n int unused;\\n oops; }', "a.cu", N=1)
        p.header("my (1).h", "\\nint broken = ;")
        fails(COMPILE_ERROR, "my (1).h:2: ", p.compile)
        assert ("a.cu", 5, 1, 'identifier "oops" is undefined') in p.diagnostics(), p.diagnostics()
        for _ in range(2):
            assert [d[:3] for d in Program("__global__ void k() {\\n int unused; }").compile().diagnostics()] == [("k.cu", 2, 0)]
        fails(COMPILE_ERROR, "too much shared", Program("__global__ void k(int* p) { __shared__ int s[99999]; *p = s[*p]; s[*p] = 1; }").compile)
        fails(COMPILE_ERROR, "--nonsense", Program("").option("--nonsense").compile)
    """)


def test_arguments_are_checked(script):
    script("""
        k = Program("__global__ void k(int*, float, double2) {}").kernel()
        pointer, pair = c.c_void_p(), (c.c_double * 2)()
        k(pointer, c.c_float(), pair)
        fails(WRONG_ARGUMENTS, "k takes 3 arguments, and was given 1", k, pointer)
        fails(WRONG_ARGUMENTS, "argument 2 of k has 8 bytes, and its parameter has 4", k, pointer, c.c_double(), pair)
        fails(WRONG_ARGUMENTS, "argument 2 of k is not a floating-point", k, pointer, c.c_int(), pair)
        fails(WRONG_ARGUMENTS, "argument 1 of k is a floating-point", k, c.c_double(), c.c_float(), pair)
        Program("struct P { char b[9000]; }; __global__ void k(int, P) {}").kernel()(c.c_int(), (c.c_char * 9000)())
    """)


def test_names(script):
    script("""
        text = "namespace a { __global__ void k() {} __device__ int v; } __global__ void two(int) {} __global__ void two(char) {}"
        p = Program(text + "template <class T> __global__ void t(T) {} using Real = double;").instance("t<Real>")
        p.kernel("t<char>")(c.c_char())
        p.kernel("t<Real>")(c.c_double())
        p.kernel("a::k")()
        assert p.variable("a::v")
        fails(NOT_FOUND, "a::k", p.kernel, "k")
        fails(NOT_FOUND, "several", p.kernel, "two")
        fails(NOT_FOUND, "before the program is compiled", p.kernel, "t<int>")
        fails(NOT_FOUND, "variable w", p.variable, "w")
        fails(1, "cannot be changed", p.define, "N", "1")
    """)


def test_bad_input_is_an_error_value(script, project):
    project.write("wide.cu", SIZED.encode("utf-16"))
    script("""
        fails(FAILED, "16 MiB", Program, " " * (16 * 2**20 + 1))
        fails(FAILED, "16 MiB", Program(" " * 2**23).header("a.h", " " * (2**23 + 1)).compile)
        fails(FAILED, "missing.cu", Program, None, "missing.cu")
        fails(FAILED, "UTF-8", Program, None, "wide.cu")
        for name, value in [("N", "1\\n#include <x>"), ("N", "1 \\\\"), ("N", "/*"), ("1N", ""), ("N 1", ""), ("", "")]:
            p = Program(SIZED)
            fails(FAILED, "", p.define, name, value)
            fails(FAILED, "", p.compile)
        fails(1, "null", call, "program_compile", None)
        fails(1, "null", Program(SIZED).define, None, None)
        fails(1, "such as 90", Program("").architecture, "hopper")
        fails(FAILED, "as old as this one", Program("").architecture("35").compile)
        assert Program("\\ufeff" + SIZED.replace("N", "F(2)").replace("\\n", "\\r\\n")).define("F(x)", "x * 3").size() == 6
    """)


@needs_no_gpu
def test_no_gpu_and_no_nvrtc(script):
    script(
        """
        fails(10001, "driver was not found", Program(SIZED, N=1).compile)
        Program(SIZED, N=1).architecture("90").compile()
    """,
        driver=False,
    )


def test_damaged_nvrtc(script, project):
    for name in ("bin/nvcc", "lib/libnvrtc.so.13", "lib/libnvrtc-builtins.so.13.0"):
        project.write(f"toolkit/{name}", "damaged", executable=True)
    script(
        'fails(NO_COMPILER, "Install the program again", Program("").compile)',
        env={"CUKILN_NVCC": str(project / "toolkit/bin/nvcc")},
    )


def test_an_edit_that_finds_no_nvrtc_can_be_taken_back(script, project):
    project.write("toolkit/bin/nvcc", "", executable=True)
    [libraries] = {Path(flag[2:]) for flag in project.flags("--libs") if flag.startswith("-L") and "stubs" not in flag}
    (project / "toolkit/lib").mkdir()
    for library in libraries.glob("libnvrtc*.so.*"):
        (project / "toolkit/lib" / library.name).symlink_to(library)
    toolkit = {"CUKILN_NVCC": str(project / "toolkit/bin/nvcc")}
    project.write("k.cu", "__global__ void k() {}")
    script('Program(None, "k.cu").compile()', env=toolkit)
    script(
        """
        p = Program(None, "k.cu")
        p.compile()  # From the cache, so NVRTC is not loaded yet.
        Path("toolkit/lib").rename("gone")
        Path("k.cu").write_text("__global__ void k(int) {}")
        fails(NO_COMPILER, "", p.refresh)
        Path("k.cu").write_text("__global__ void k() {}")
        assert not p.refresh()
    """,
        env=toolkit,
    )


def test_includes_just_work(script):
    script("""
        names = "math.h stdint.h stdio.h stddef.h limits.h float.h assert.h cassert cstdio cuda_runtime.h algorithm array atomic bit cfloat climits cmath complex cstddef cstdint cstdlib cstring functional initializer_list iterator limits numeric optional span tuple type_traits utility cuda_fp16.h cuda_bf16.h cooperative_groups.h cub/block/block_reduce.cuh cuda/atomic"
        kernel = '''__global__ void k(std::uint32_t* p) {
            static_assert(std::is_same<std::int64_t, int64_t>::value && std::numeric_limits<int>::max() == INT_MAX, "");
            std::array<float, 2> a{std::sqrt(2.f), float(M_PI) + INFINITY};
            std::printf("%f", std::abs(std::complex<float>(std::min(a[0], std::move(a[1])), FLT_MAX)));
        }'''
        for order in (names.split(), names.split()[::-1]):
            p = Program("".join(f"#include <{name}>\\n" for name in order) + kernel).compile()
            assert p.diagnostics() == [], p.diagnostics()
    """)


def test_variants_share_parsed_headers_and_stay_apart(script):
    """T and N are names inside CUB too."""
    script("""
        text = "// A comment.\\n#include <cub/block/block_reduce.cuh>\\n#include <cassert>\\n" + SIZED
        assert [Program(text, N=n, T="float").size() for n in (1, 2, 3)] == [1, 2, 3]
        assert any(os.path.realpath(link).endswith("headers.pch (deleted)") for link in Path("/proc/self/fd").iterdir())
        fails(COMPILE_ERROR, "k.cu:5: ", Program(text + "oops", N=4).compile)
        assert Program(text.replace("[N]", "[CUB_MAX_DEVICES]"), CUB_MAX_DEVICES=9).size() == 9
    """)


def test_disk_cache_serves_a_new_process_and_is_never_stale(script, project):
    def run(size, compiles):
        script(
            f'assert Program(None, "src/k.cu").option("-Ifirst").option("-I=second").size() == {size}; assert has_loaded_nvrtc() == {compiles}'
        )

    project.write(
        "src/k.cu", '#include "outer.h"\n#if __has_include("extra.h")\n#undef N\n#define N 9\n#endif\n' + SIZED
    )
    project.write("second/outer.h", '#include "math.h"\n')
    project.write("second/math.h", "#define N 1\n")
    run(1, True)
    run(1, False)
    for size, (name, text) in enumerate(
        [("second/math.h", "#define N 2"), ("first/outer.h", "#define N 3"), ("src/outer.h", "#define N 4")], 2
    ):
        project.write(name, text)
        run(size, True)
    project.write("first/extra.h", "")
    run(9, True)
    for entry in project.cache.glob("entries/*/*"):
        entry.write_bytes(entry.read_bytes()[:-3])
    run(9, True)
    run(9, False)


def test_a_header_named_by_a_macro_is_read_each_time(script):
    script("""
        for size in (1, 2):
            Path("n.h").write_text(f"#define N {size}")
            assert Program("#include NAME\\n" + SIZED, NAME='"n.h"').size() == size
    """)


@pytest.mark.parametrize(
    "variables", [{"CUKILN_CACHE_DIR": "/proc/none"}, {"CUKILN_CACHE_SIZE": "much"}, {"TMPDIR": "/proc/none"}]
)
def test_unusable_folders_cost_only_time(script, variables):
    script(
        'assert [Program("#include <type_traits>\\n" + SIZED, N=n).size() for n in (1, 2, 3)] == [1, 2, 3]',
        env=variables,
    )


def test_refresh_follows_edits_and_survives_bad_ones(script):
    script("""
        source, header = Path("k.cu"), Path("n.h")
        source.write_text('#include "n.h"\\n' + SIZED), header.write_text("#define N 1")
        p = Program(None, "k.cu").start()
        k = p.kernel()
        assert not p.refresh()
        header.write_text("#define N 2")
        assert p.refresh() and not p.refresh()
        for text, status in (("oops", COMPILE_ERROR), ("__global__ void other() {}", NOT_FOUND), (None, FAILED)):
            source.write_text(text) if text else source.unlink()
            fails(status, "", p.refresh), fails(status, "", p.refresh)
            k((c.c_char * 2)())
        source.write_text("#define N 3\\n" + SIZED)
        assert p.refresh() and p.diagnostics() == []
        k((c.c_char * 3)())
    """)


def test_background_compile_ends_by_itself(script):
    script("""
        import time
        p = Program(SIZED, N=5)
        assert not library.cukiln_program_is_ready(p.handle)
        p.start()
        while not library.cukiln_program_is_ready(p.handle): time.sleep(0.01)
        assert p.size() == 5
        Program(SIZED, N=6).start().release()
    """)


@pytest.mark.parametrize(
    ("options", "file"),
    [
        ("-dc -arch=sm_90", "f.o"),
        ("-rdc=true -ptx", "f.ptx"),
        ("-dc -fatbin -gencode=arch=compute_90,code=lto_90", "f.fatbin"),
    ],
)
def test_linking(script, project, options, file):
    project.write("f.cu", "__device__ int twice(int n) { return 2 * n; }\n")
    project.nvcc("f.cu", *options.split(), "-o", file)
    project.write("junk.o", "junk")
    script(f"""
        text = "__device__ int twice(int); __global__ void k(int* p) {{ *p = twice(21); }}"
        def program():
            return Program(text).option("-dlto" if {"lto" in options} else "-w")
        k, out = program().link_file("{file}").kernel(), gpu_ints(1)
        k(out)
        assert not {HAS_GPU} or read_ints(out) == [42]
        fails(WRONG_ARGUMENTS, "", k, c.c_int())
        fails(COMPILE_ERROR, "twice", Program(text).compile)
        fails(COMPILE_ERROR, "junk.o", program().link_file("junk.o").compile)
    """)


def test_a_gpu_newer_than_nvrtc_gets_ptx(script):
    run = "Program('__global__ void k() {}').kernel()()"
    assert "load cubin" in script(run, driver=True, ARCHITECTURE=86)
    assert "load PTX" in script(run, driver=True, ARCHITECTURE=200)


def test_memory_cache_is_bounded(script):
    output = script(
        """
        for n in range(140):
            p = Program("__global__ void k() {}", N=n % 135)
            p.kernel()(), p.release()
    """,
        driver=True,
    )
    assert output.count("load cubin") - output.count("unload") == 128


@needs_gpu
def test_kernels_and_variables_on_the_gpu(script):
    script("""
        text = '''#include <cub/block/block_reduce.cuh>
        __device__ int runs; __constant__ int scale; __managed__ int shared = 7;
        __global__ void k(int* out) { using R = cub::BlockReduce<int, N>; __shared__ R::TempStorage t; int sum = R(t).Sum(scale);
                                      if (threadIdx.x == 0) { *out = sum + shared; ++runs; } }'''
        out = gpu_ints(1)
        for n in (32, 64, 128, 128):
            p = Program(text, N=n)
            call("gpu_copy", p.variable("scale"), c.byref(c.c_int(3)), c.c_size_t(4))
            p.kernel()(out, threads=n)
            assert read_ints(out) == [3 * n + 7] and read_ints(p.variable("runs")) == [1] and read_ints(p.variable("shared")) == [7]
        p = Program("__device__ int v; __global__ void k(int* out) { for (int i = 0; i < 300; ++i) __nanosleep(1000000); *out = ++v + 4; }")
        p.kernel()(out), p.release()
        assert read_ints(out) == [5]
    """)


@pytest.mark.parametrize("program", ["threads", "threads-sanitized"])
def test_threads_and_processes_share_a_cache(project, stand_in, program):
    runs_kernels = HAS_GPU and program == "threads"
    options = {"env": {} if runs_kernels else stand_in.environment(QUIET=1)}
    command = [BIN / program, "check"] if runs_kernels else ["setarch", "-R", BIN / program]
    for process in [project.start(*command, **options) for _ in range(4)]:
        assert process.communicate() == ("16 threads were right\n", "")


def test_prepared_variants_need_no_compile(script, project):
    project.write("src/k.cu", '#include "n.h"\n' + SIZED)
    project.write("src/n.h", "#define N (A + B)\n")
    project.run(
        CUKILN,
        "prepare",
        "src/k.cu",
        "-o",
        "app",
        "--arch=80",
        "--variant=A=1;B=2",
        "--variant",
        "B=5;A",
        "--option=--use_fast_math",
    )
    shutil.copy(LIBRARY, project / "app")
    (project / "src").rename(project / "moved")
    script(
        """
        sizes = lambda *variants: [Program(None, "moved/k.cu", A=a, B=b).option("--use_fast_math").size() for a, b in variants]
        assert sizes((1, 2), (1, 5)) == [3, 6] and not has_loaded_nvrtc()
        assert sizes((2, 2)) == [4] and has_loaded_nvrtc()
    """,
        driver=True,
        env={"LIBCUKILN": "app/libcukiln.so.0"},
        ARCHITECTURE=86,
    )
    failed = project.run(
        CUKILN, "prepare", "moved/k.cu", "-o", "none", "--arch=80", "--variant=A;B", "--variant=A", check=False
    )
    assert failed.returncode == 1 and '"B" is undefined' in failed.stderr and not (project / "none").exists()
