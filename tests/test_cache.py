"""An edit rebuilds what it changed, and nothing else."""

import pytest
from conftest import CUKILN, HELLO, OLD_GCC, needs_gpu

SOURCE = """#include <cstdio>
#include "shared.h"
__global__ void fill(int* p) { *p = 7 * factor; }
int main() { if (!printf("hello\\n")) fill<<<1, 1>>>(nullptr); }
"""
HEADER = "constexpr int factor = 2;\n"
WHOLE, HOST = {"whole command"}, {"host compile"}
DEVICE = {"cicc for compute_75", "ptxas for sm_75", "fatbinary"}

# Enough PTX to be split.
MANY_KERNELS = """#include <cstdio>
#include <utility>
__device__ int counter = 1;
__global__ void uses_state(int* p, const int* state) { *p += *state; }
extern __shared__ int scratch[];
__global__ void uses_shared(int* p) { scratch[0] = 4; __syncthreads(); *p += scratch[threadIdx.x]; }
__global__ void small(int* p) { *p += 100; }
template <int N> __global__ void large(volatile int* p) {
#pragma unroll
    for (int i = 0; i < 800; ++i) *p = *p + (i % 2 ? N + 1 : -N);
}
template <int... N> void launch(int* p, std::integer_sequence<int, N...>) { (large<N><<<1, 1>>>(p), ...); }
int main() {
    int* p = nullptr;
    int total = 0;
    cudaMalloc(&p, sizeof(int));
    cudaMemset(p, 0, sizeof(int));
    const int five = 5;
    cudaMemcpyToSymbol(counter, &five, sizeof five);
    void* state = nullptr;
    cudaGetSymbolAddress(&state, counter);
    uses_state<<<1, 1>>>(p, static_cast<int*>(state));
    uses_shared<<<1, 1, 4>>>(p);
    small<<<1, 1>>>(p);
    launch(p, std::make_integer_sequence<int, 20>());
    cudaMemcpy(&total, p, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d\\n", total);
}
"""


@pytest.fixture
def built(project):
    project.write("shared.h", HEADER)
    project.write("a.cu", SOURCE)
    assert project.build("-c", "a.cu") == WHOLE | HOST | DEVICE
    return project


@pytest.mark.parametrize(
    ("name", "text", "stages"),
    [
        ("a.cu", SOURCE, set()),
        ("a.cu", "// A comment.\n\n" + SOURCE.replace("{ ", "{\n  /* more */ "), WHOLE),
        ("a.cu", SOURCE + "inline int unused() { return 1; }\n", WHOLE),
        ("shared.h", "struct Unused { int f() { return 1; } };\nconst int spare = 1;\n" + HEADER, WHOLE),
        ("a.cu", SOURCE.replace("*p = 7", "\n*p = 8"), WHOLE | DEVICE),
        ("shared.h", HEADER.replace("2", "3"), WHOLE | DEVICE),
        ("a.cu", SOURCE.replace("hello", "goodbye"), WHOLE | HOST),
    ],
    ids=["rewritten", "comment", "unused function", "unrelated header edit", "kernel", "kernel's constant", "host"],
)
def test_edit(built, name, text, stages):
    built.write(name, text)
    assert built.build("-c", "a.cu") == stages
    built.build("-c", "a.cu", "-o", "uncached.o", "--cukiln-no-cache")
    assert built.read("a.o") == built.read("uncached.o")


LAUNCHER = """#include <cstdio>
template <class T, int N> __global__ void fill(T* p) { *p = N; printf("gpu"); }
int main() { float* p = nullptr; if (!printf("hello")) fill<decltype(+*p), 7><<<1, 1>>>(p); }
"""


@pytest.mark.parametrize(
    ("old", "new", "stages"),
    [('printf("hello")', 'puts("bye")', set()), ("float*", "double*", DEVICE), ("7>", "8>", DEVICE)],
    ids=["host code", "a deduced type", "an argument"],
)
def test_editing_a_function_that_launches_a_template(project, old, new, stages):
    project.write("a.cu", LAUNCHER)
    project.build("-c", "a.cu")
    project.write("a.cu", LAUNCHER.replace(old, new))
    assert project.build("-c", "a.cu") == WHOLE | HOST | stages
    project.build("-c", "a.cu", "-o", "uncached.o", "--cukiln-no-cache")
    assert project.read("a.o") == project.read("uncached.o")


@pytest.mark.parametrize(
    ("old", "new", "stages"),
    [("= 7", "= 8", DEVICE), ("// old", "// new", HOST), ("int less", "\nint less", HOST)],
    ids=["kernel", "quoted comment", "moved"],
)
def test_a_host_compile_that_warns_is_reused_while_its_messages_hold(project, old, new, stages):
    source = HELLO + "int less(int a, unsigned b) { return a < b; } // old\n"
    options = ["-c", "a.cu", "-Xcompiler=-Wall"]
    project.write("a.cu", source)
    project.build(*options)
    project.write("a.cu", source.replace(old, new))
    assert project.build(*options) == WHOLE | stages
    expected = project.nvcc(*options).stderr
    assert "sign-compare" in expected and project.cukiln(*options).stderr == expected


def test_no_change_starts_no_program(built):
    expected = built.read("a.o")
    (built / "a.o").unlink()
    built.run("strace", "-f", "-e", "trace=execve", "-o", "calls", CUKILN, "nvcc", "-c", "a.cu")
    assert built.read("calls").count(b"execve(") == 1
    assert built.read("a.o") == expected


def test_adding_an_architecture_compiles_only_that_one(built):
    both = ["-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_90,code=sm_90"]
    assert built.build("-c", "a.cu", *both) == WHOLE | {"cicc for compute_90", "ptxas for sm_90", "fatbinary"}


@pytest.mark.parametrize(("option", "stages"), [("-g", HOST), ("-lineinfo", DEVICE), ("-G", DEVICE)])
def test_line_numbers_count_where_they_reach_the_output(built, option, stages):
    built.build("-c", "a.cu", option)
    built.write("a.cu", "\n" + SOURCE)
    assert built.build("-c", "a.cu", option) >= stages
    built.build("-c", "a.cu", option, "-o", "uncached.o", "--cukiln-no-cache")
    assert built.read("a.o") == built.read("uncached.o")


def tool_milliseconds(times, job):
    [line] = [line for line in times.splitlines() if job in line]
    return int(line.split()[2])


def test_a_warning_in_one_file_does_not_cost_a_check_of_the_others(project):
    project.write("shared.h", "inline int unused() { return 1; }\n")
    for name in "ab":
        project.write(f"{name}.cu", '#include "shared.h"\n' + HELLO + "int f(int a, unsigned b) { return a < b; }\n")
        times = project.cukiln("-c", f"{name}.cu", "-Xcompiler=-Wall", "--cukiln-times").stderr
        assert "sign-compare" in times and (tool_milliseconds(times, "check unused") == 0) == (name == "b")


def test_a_kernel_that_instantiates_a_variable_leaves_the_host_object_alone(project):
    source = "template <class T> __device__ T last;\n__global__ void k() { last<int> = 7; }\n"
    project.write("a.cu", source)
    project.build("-c", "a.cu")
    for new, stages in (("<int> = 8", DEVICE), ("<long> = 8", DEVICE | HOST)):
        project.write("a.cu", source.replace("<int> = 7", new))
        assert project.build("-c", "a.cu") == WHOLE | stages
        project.build("-c", "a.cu", "-o", "uncached.o", "--cukiln-no-cache")
        assert project.read("a.o") == project.read("uncached.o")


def test_a_large_header_library_is_read_once_in_each_pass(project):
    members = "".join(
        f"    static constexpr long a_rather_long_name_for_the_constant_number_{n} = {n};\n" for n in range(25000)
    )
    project.write("big.h", f"struct Big {{\n{members}}};\ninline void unused(Big) {{ int idle; }}\n")
    project.write("a.cu", '#include "big.h"\n__global__ void k(Big) {}\nvoid f() { k<<<1, 1>>>({}); }\n')
    ours = project.cukiln("-c", "a.cu", "--no-compress", "-o", "ours.o", "--cukiln-times").stderr
    theirs = project.nvcc("-c", "a.cu", "--no-compress").stderr
    assert "idle" in theirs and ours.startswith(theirs)
    assert [tool_milliseconds(ours, job) for job in ("check unused", "check other", "messages for", "finish")] == [
        0
    ] * 4
    project.assert_same("a.o", "ours.o")


@pytest.mark.parametrize("compiler", [OLD_GCC, "clang++"])
def test_files_share_their_headers_checks_and_clangs_preamble(project, compiler):
    project.environment["NVCC_APPEND_FLAGS"] = f"-ccbin {compiler}"
    project.write("shared.h", "inline int unused() { return 1; }\n")
    for name in "abc":
        project.write(f"{name}/{name}.cu", '#include "../shared.h"\n' + HELLO)
        times = project.cukiln("-c", f"{name}/{name}.cu", f"-I{name}", "-MD", "-O2", "--cukiln-times").stderr
        assert (tool_milliseconds(times, "check unused") == 0) == (name != "a")
        assert ("preamble reused" in times) == (name != "a" and compiler != OLD_GCC)
    dependencies = project.read("c.d")
    project.build("-c", "c/c.cu", "-Ic", "-O2", "-o", "uncached.o", "--cukiln-no-cache")
    assert project.read("c.o") == project.read("uncached.o")
    project.nvcc("-c", "c/c.cu", "-Ic", "-MD", "-O2")
    assert project.read("c.d") == dependencies


@pytest.mark.parametrize(
    "architectures", [["-arch=sm_90"], ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_100,code=sm_100"]]
)
def test_large_files_are_split_and_cached_in_pieces(project, architectures):
    options = ["-c", "a.cu", "--no-compress", *architectures]
    project.write("a.cu", MANY_KERNELS)
    assert "23 kernels moved into" in project.cukiln(*options, "--cukiln-times").stderr
    project.write("a.cu", MANY_KERNELS.replace("100", "200"))
    explanation = project.cukiln(*options, "--cukiln-explain").stderr
    assert explanation.count("fatbinary: rebuilt") == 1 < explanation.count("fatbinary: reused")
    assert "host compile: reused" in explanation
    project.nvcc(*options, "-o", "nvcc.o")
    project.assert_same("nvcc.o", "a.o")
    project.build(*options, "-o", "uncached.o", "--cukiln-no-cache")
    assert project.read("a.o") == project.read("uncached.o")
    project.output_of("a.o")  # Even without a GPU, it registers and unregisters every piece.


@pytest.mark.parametrize("use", ["counter", 'printf("text")'])
def test_a_file_whose_kernels_share_state_stays_whole(project, use):
    project.write("a.cu", MANY_KERNELS.replace("100", use))
    report = project.cukiln("-c", "a.cu", "--cukiln-times", "--cukiln-verify").stderr
    assert "kernels moved" not in report and "verify: a.o: same" in report


@needs_gpu
@pytest.mark.parametrize("architecture", ["native", "sm_75"], ids=["machine code", "PTX"])
def test_split_file_on_a_gpu(project, architecture):
    project.write("a.cu", MANY_KERNELS)
    assert "23 kernels moved" in project.cukiln("a.cu", f"-arch={architecture}", "--cukiln-times").stderr
    assert project.run("./a.out").stdout == f"{5 + 4 + 100 + 20 * 400}\n"


def test_cache_command(built):
    built.build("-c", "a.cu")
    built.write("shared.h", HEADER + "// changed\n")
    assert "shared.h changed" in built.cukiln("-c", "a.cu", "--cukiln-explain").stderr
    built.cukiln("--version")
    built.cukiln("a.o")  # A link is never recorded, so it is no miss.
    rows = [line.split() for line in built.run(CUKILN, "cache").stdout.splitlines()]
    for row in ("whole command 1 2", "1 a file changed", "cicc 1 1", "1 --version"):
        assert row.split() in rows
    built.run(CUKILN, "cache", "trim", "16K")
    assert 0 < sum(path.stat().st_size for path in built.cache.glob("entries/*/*")) <= 16 * 1024
    built.write(built.cache / "notes.txt", "not cukiln's")
    built.run(CUKILN, "cache", "clear")
    assert "in 0 entries" in built.run(CUKILN, "cache").stdout
    assert (built.cache / "notes.txt").exists()
    assert built.build("-c", "a.cu") == WHOLE | HOST | DEVICE
