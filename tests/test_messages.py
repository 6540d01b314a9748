"""Errors and warnings in the project's files read as nvcc's do, whether or not the code is used, and from any cache state."""

import pytest
from conftest import HELLO

SOURCES = {
    "syntax error": "int f() { return 1 +; }",
    "unbalanced": "void f() {",
    "error in an unused function": "inline int f() { return missing; }",
    "error in an unused device function": "inline __device__ int f() { return missing; }",
    "error in the host pass of a kernel": "__global__ void k() {\n#ifndef __CUDA_ARCH__\nmissing();\n#endif\n}",
    "error in the device pass of host code": "void f() {\n#ifdef __CUDA_ARCH__\nmissing();\n#endif\n}",
    "error in a template that unused code instantiates": "#include <algorithm>\nstruct S {};\ninline void f(S* s) { std::sort(s, s); }",
    "failed assertion": 'static_assert(sizeof(int) == 1, "no");',
    "host call in a kernel": "int host();\n__global__ void k() { host(); }",
    "redefinition": "inline void f() {}\ninline void f() {}",
    "missing header": '#include "missing.h"',
    "preprocessor warning": "#warning careful",
    "unused things": "static int a;\nstatic void b() {}\ninline void c() { int d; }\nstatic __device__ int e;",
    "static that only host code uses": "static __device__ int a;\nstatic int b;\nint f() { cudaMemcpyToSymbol(a, &b, 4); return b; }",
    "unused variable in a used static function": "static void f() { int idle; }\ntemplate <class T> __global__ void k() {}\nvoid g() { f(); k<int><<<1, 1>>>(); }",
    "static function that only shares a name": "static void f() {}\ntemplate <class T> __global__ void k(T) {}\nvoid g(int f) { k<<<1, 1>>>(f); }",
    "warning from both passes": "__global__ void k(unsigned* p) { unsigned u = -1; *p = u; }",
    "warning from the host compiler": 'inline void f() { printf("%s", 1); }\nvoid g(int a, unsigned b) { if (a < b) f(); }',
    "host compiler warning in unused code": "inline bool f(int a, unsigned b) { return a < b; }",
    "late warning": "void h();\ntemplate <class T> __host__ __device__ void f() { h(); }\nvoid g() { f<int>(); }",
    "warning in a member that only the library calls": "#include <vector>\ntemplate <class T> struct S { S() { int idle; } };\nstd::vector<S<int>> v(1);",
    "ptxas error": "__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; }",
}


def assert_as_nvcc(project, *options):
    ours, theirs = (
        tool("-c", "a.cu", "-Xcompiler", "-Wall", *options, check=False) for tool in (project.cukiln, project.nvcc)
    )
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)
    return ours


@pytest.mark.parametrize("name", SOURCES)
def test_messages(project, name):
    project.write("a.cu", HELLO)
    project.build("-c", "a.cu", "-Xcompiler", "-Wall")
    earlier = project.read("a.o")
    project.write("a.cu", f"{HELLO}{SOURCES[name]}\n")
    first = project.cukiln("-c", "a.cu", "-Xcompiler", "-Wall", check=False)
    assert bool(first.stderr) == (name != "static that only host code uses")
    assert first.returncode == 0 or project.read("a.o") == earlier
    assert assert_as_nvcc(project).stderr == first.stderr
    if first.returncode == 0:
        project.write("a.cu", f"// Every line moves down.\n{HELLO}{SOURCES[name]}\n")
        assert_as_nvcc(project)


@pytest.mark.parametrize("place", ["a.cu", "a.h"])
@pytest.mark.parametrize("user", ["int f()", "inline int f()", "__device__ int f()"])
def test_a_static_loses_its_last_user(project, place, user):
    space = "__host__ __device__" if "device" in user else ""
    for result in ("helper()", "2"):
        files = {"a.h": "", "a.cu": '#include "a.h"\n'}
        files[place] += f"static {space} int helper() {{ return 1; }}\n"
        project.write("a.h", files["a.h"])
        project.write("a.cu", files["a.cu"] + f"{user} {{ return {result}; }}\n")
        warned = "helper" in assert_as_nvcc(project).stderr
        assert space or warned == (result == "2")


def test_a_static_function_of_a_launcher_needs_no_run_for_messages(project):
    launcher = "template <class T> __global__ void k(T) {}\nvoid launch() { k<<<1, 1>>>(helper()); }\n"
    project.write("a.cu", "static int helper() { return 1; }\n" + launcher)
    jobs = project.cukiln("-c", "a.cu", "--cukiln-times").stderr.splitlines()
    assert ["kept" in job for job in jobs if "messages for" in job] == [False]


def test_a_header_that_is_clean_in_one_file_fails_in_another(project):
    project.write("a.h", "inline int unused() { return needed; }\n")
    project.write("a.cu", 'constexpr int needed = 1;\n#include "a.h"\n')
    assert assert_as_nvcc(project).returncode == 0
    project.write("a.cu", '#include "a.h"\n')
    assert assert_as_nvcc(project).returncode != 0


def test_warnings_as_errors_and_resource_usage(project):
    project.write("a.cu", HELLO + "inline void f() { int idle; }\n")
    assert assert_as_nvcc(project, "-Werror", "all-warnings").returncode != 0
    assert "Compiling entry function '_Z4fillPi'" in project.cukiln("-c", "a.cu", "-res-usage").stderr


def test_an_error_under_fatbin_with_a_dependency_file(project):
    project.write("a.cu", "__global__ void k() { oops; }\n")
    command = ["-fatbin", "a.cu", "-MD", *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in (75, 90))]
    assert project.cukiln(*command, check=False).stderr == project.nvcc(*command, check=False).stderr
