"""`cukiln kernels`: how sources become C, and what it refuses."""

import random

import pytest
from conftest import CUKILN, MINGW

KERNEL = "__global__ void k(S s) {}"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("__global__ void k(long count) {}", ["k.cu:1", "parameter 'count' of k", "int64_t"]),
        ("struct S {\n unsigned long size; };" + KERNEL, ["k.cu:2", "field 'size' of S", "uint64_t"]),
        ("struct S { int a; }; struct T { long* p; }; __global__ void k(T* t) { t->p = 0; }", ["field 'p' of T"]),
        ("#define INDEX long\n__global__ void k(INDEX i) {}", ["parameter 'i'"]),
        ("typedef long Index; __device__ Index total; __global__ void k() {}", ["variable 'total'", "int64_t"]),
        ("template <class T> __global__ void k(T* p) {}\nCUKILN_INSTANCE(a, k<long>);", ["parameter 'p'"]),
        ("__global__ void k(long2 v) {}", ["field 'x' of long2"]),
        ("struct S { int a; wchar_t b, name[4]; };" + KERNEL, ["field 'b'", "char16_t"]),
        ("typedef wchar_t Letter;\n__global__ void k(Letter* text) {}", ["parameter 'text'", "char16_t"]),
        ("struct S { long double x; };" + KERNEL, ["field 'x'", "Use double"]),
        ("struct S { char a : 4; int b : 4; };" + KERNEL, ["field 'b'", "bit-field", "uint32_t"]),
        ("struct S { char a; int b : 4; };" + KERNEL, ["field 'b'", "bit-field"]),
        ("struct S { int a : 4; char b; };" + KERNEL, ["field 'a'", "bit-field"]),
        ("__global__ void k(int& n) {}", ["parameter 'n'", "reference"]),
        ("__global__ void k(__int128 n) {}", ["parameter 'n'", "C99 lacks"]),
        ("struct S { virtual void f(); };" + KERNEL, ["parameter 's'", "virtual"]),
        (
            "struct S {\n#if __CUDA_ARCH__ < 900\nint a; float b;\n#else\nfloat b; int a;\n#endif\n};" + KERNEL,
            ["another layout for sm_90"],
        ),
        (
            "__global__ void k(int) {}\n__global__ void k(float) {}",
            ["k.cu:1 and", "k.cu:2 would both be named k_k", "CUKILN_INSTANCE"],
        ),
        ("__global__ void gpu_free() {}", ["k_gpu_free", "Rename"]),
        ("template <class T> __global__ void k(T) {}", ["no kernel to launch", "CUKILN_INSTANCE"]),
        ("namespace { __global__ void k() {} }\nCUKILN_INSTANCE(a, k);", ["unnamed namespace"]),
        ("__global__ void k() { nonsense; }", ["k.cu(1)", "nonsense"]),
    ],
)
def test_refusal_names_the_cause_and_keeps_the_old_library(project, source, words):
    project.write("k.cu", source + "\n")
    project.write("libk.a", "old")
    result = project.kernels("k.cu", "-o", "libk.a", "--arch=80,90", check=False)
    assert result.returncode == 1 and all(word in result.stderr for word in words), result.stderr
    assert project.read("libk.a") == b"old" and not (project / "k.h").exists()


@pytest.mark.parametrize(
    ("source", "declarations"),
    [
        (
            "#include <cstdint>\ntemplate <class T> __global__ void k(T* p, T n) {}\nCUKILN_INSTANCE(wide, k<std::uint64_t>);",
            ["k_wide(cukiln_launch launch, uint64_t* p, uint64_t n);"],
        ),
        (
            "__global__ void k(int) {} __global__ void k(float x) {}\nCUKILN_INSTANCE(real, (void (*)(float))k);",
            ["k_k(cukiln_launch launch, int unnamed);", "k_real(cukiln_launch launch, float x);"],
        ),
        (
            "__global__ void k(const float (*rows)[3], int* const* lists, int launch, int restrict, int (*f)(int)) {}",
            ["const float (*rows)[3]", "int* const* lists", "int launch_2", "int restrict_", "void* f"],
        ),
        (
            "template <class T> struct Outer { struct Inner { T x; }; };\n__global__ void k(Outer<char>::Inner a, Outer<double>::Inner b) {}",
            ["k_Inner a, k_Inner_2 b"],
        ),
        (
            "struct B; struct A { B* b; }; struct B { A a[2]; };\n__global__ void k(A a) { a.b->a[1].b = 0; }",
            ["k_B* b;", "k_A a[2];"],
        ),
        (
            "struct E {}; struct B { int x; char c; B() = default; B(int); }; struct D : E, B { char x2; E e; };\n__global__ void k(D d, E e) {}",
            ["offsetof(k_D, x2) == 5", "sizeof(k_E) == 1"],
        ),
        (
            "#include <cuda/std/span>\n#include <cuda/std/complex>\n#include <cuda.h>\n__global__ void k(cuda::std::span<float> s, cuda::std::complex<float> c, cudaTextureObject_t t, const __grid_constant__ CUtensorMap m) {}",
            ["unsigned long long t", "sizeof(cukiln_CUtensorMap_st) == 128"],
        ),
        ('#line 7 "generated.cu"\n__global__ void k() {}', ["k_k(cukiln_launch launch);"]),
        (
            "// Ends */ early, /* opens, @TYPES@ ??/\n\n/// a */ b ??/ c\n__global__ void k() {}",
            ["/** a * / b ? ?/ c */"],
        ),
        ("\ufeff/// Crème.\r\n__global__ void k(int n) {}\r", ["/** Crème. */\ncukiln_status k_k("]),
    ],
)
def test_declarations(project, source, declarations):
    project.write("my é/k.cu", source + "\n")
    project.kernels("my é/k.cu", "-o", "k.c")
    header = project.read("k.h").decode()
    assert all(text in header for text in declarations), header
    project.run("gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-c", "k.c")


def test_private_and_library_code_is_left_out(project):
    project.write(
        "k.cu",
        """#include <cub/block/block_reduce.cuh>
static __device__ int hidden; __constant__ const int fixed = 1; namespace { __device__ int unnamed; }
static __global__ void inner() { hidden = unnamed; }
__global__ void k() { static int local; ++local; }
void host() { inner<<<1, 1>>>(); }
""",
    )
    project.kernels("k.cu", "-o", "libk.a")
    symbols = project.run("nm", "-g", "--defined-only", "-j", "libk.a").stdout.split()
    assert [name for name in symbols if not name.startswith("k_gpu_") and ":" not in name] == ["k_k"]


def test_random_structs_have_the_gpus_layout_for_every_compiler(project):
    """The header asserts each size and offset, so compiling it is the check."""
    chance, types, source = (
        random.Random(5),
        ["char", "bool", "short", "int", "double", "float4", "double2", "char3", "void*"],
        "",
    )
    for number in range(60):
        fields = "".join(
            f"alignas({chance.choice([16, 32])}) " * (chance.random() < 0.1 and number < 8)
            + f"{chance.choice(types)} f{at}{chance.choice(['', '', '[3]'])}; "
            for at in range(chance.randint(1, 4))
        )
        packing = chance.choice([0, 0, 0, 1, 2])
        source += f"#pragma pack({packing or ''})\n{chance.choice(['struct', 'struct', 'union'])} S{number} {{ {fields}}};\n#pragma pack()\n"
        source += f"__device__ S{number} v{number};\n"
        types.append(f"S{number}")
    project.write("k.cu", source + "__global__ void k() {}\n")
    project.kernels("k.cu", "-o", "k.c")
    assert project.read("k.h").count(b"CUKILN_LAYOUT(k_S") == 60
    for compiler in (["gcc"], ["tcc"], [MINGW], ["clang-22", "--target=x86_64-pc-windows-msvc"]):
        project.run(*compiler, "-c", "k.c", "-o", "k.o")


def test_an_edit_is_seen_and_make_learns_of_headers(project):
    project.write("k.cu", '#include "my type.h"\n__global__ void k(S s) {}\n')
    for field in ("first", "second"):
        project.write("my type.h", f"struct S {{\n/// The {field}.\nint {field}; }};\n")
        project.kernels("k.cu", "-o", "out/libk.a", "-MMD", "-MF", "k.d")
        assert f"/** The {field}. */\n    int {field};" in project.read("out/k.h").decode()
    assert project.read("k.d").startswith(b"out/libk.a : k.cu") and b"my\\ type.h" in project.read("k.d")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["k.cu", "-o", "mine.c"], "a source file of yours"),
        (["k.cu", "-o", "libyours.a"], "would replace your yours.h"),
        (["k.cu", "-o", "app"], "ends in .a"),
        (["k.cu", "-o", "3d.a"], "--prefix"),
        (["k.cu", "-o", "k.a", "--prefix=a b"], "--prefix"),
        (["mine.c", "-o", "k.a"], "made of .cu files"),
        (["missing.cu", "-o", "k.a"], "no file missing.cu"),
        (["k.cu", "-o", "k.a", "-rdc=true"], "#include one in another"),
        (["k.cu", "-o", "k.a", "-ptx"], "-ptx has no place"),
        (["k.cu"], "name the sources and the output"),
    ],
)
def test_bad_command(project, arguments, words):
    for name in ("k.cu", "mine.c", "yours.h"):
        project.write(name, "__global__ void k() {}\n")
    result = project.run(CUKILN, "kernels", *arguments, check=False)
    assert result.returncode == 1 and words in result.stderr and len(list(project.folder.iterdir())) == 3
