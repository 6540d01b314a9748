"""`cukiln kernels`: what C compilers make of its libraries, and what they then ask of the driver."""

import re
import shutil
import struct
import sys

import pytest
from conftest import CUKILN, HAS_GPU, MINGW, NO_GPU_EXIT_CODE, ROOT, Project, needs_gpu, needs_no_gpu, needs_program

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
RAN = 0 if HAS_GPU else NO_GPU_EXIT_CODE
FILL = "__global__ void fill(int* p, int n) { *p = n; }\n"
CALL_FILL = """#include <stdio.h>
#include "k.h"
int main(void) { int status = k_fill(cukiln_cover(1000, 256), 0, 1); printf("%d %s\\n", status, k_gpu_message(status)); }
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("every"))
    for output in ("libevery.a", "every.c", "every.lib", "so/libevery.so", "dll/every.dll", "every.obj"):
        project.kernels(ROOT / "tests/kernels/every.cu", "-o", output)
    shutil.copy(ROOT / "tests/kernels/every_main.c", project.folder)
    return project.folder


@pytest.fixture
def every(project, built):
    shutil.copytree(built, project.folder, dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("library", ["libevery.a", "every.c", "so/libevery.so"])
@pytest.mark.parametrize(
    "compiler", [pytest.param(name, marks=needs_program(name)) for name in ("gcc", "clang-22", "icx", "tcc")]
)
def test_linux_compilers_link_it(every, execute, compiler, library):
    options = ["-Wall", "-Werror"] if compiler == "tcc" else [*STRICT, "-Wconversion", "-std=c99", "-O2"]
    assert every.run(compiler, *options, "every_main.c", library, "-Wl,-rpath=so", "-o", "app").stderr == ""
    assert execute("app", check=False).returncode == RAN


def test_nvcc_ccbin_also_compiles_the_launchers(project):
    project.write("k.cu", "__global__ void k() {}")
    compiler = project.write("bin/gcc", '#!/bin/sh\necho "$@" >>commands; exec gcc "$@"\n', executable=True)
    project.kernels("k.cu", "-o", "libk.a", env={"NVCC_CCBIN": str(compiler.parent)})
    assert b"kernels.c" in project.read("commands")


def test_cpp_reads_the_header_beside_the_runtime_api(every):
    every.write(
        "a.cpp",
        '#include <cuda_runtime_api.h>\n#include "every.h"\nint main() { cukiln_launch l = cukiln_cover(1, 1); l.stream = cudaStream_t(); return every_nothing(l); }',
    )
    every.run("g++", *STRICT, "-std=c++11", *every.flags("--cflags"), "a.cpp", "libevery.a")


@pytest.mark.parametrize("library", ["every.lib", "every.obj", "every.c", "dll/libevery.dll.a"])
def test_mingw_links_it(every, execute, library):
    assert every.run(MINGW, *STRICT, "-std=c99", "every_main.c", library, "-o", "dll/app.exe").stderr == ""
    assert execute("dll/app.exe", check=False).returncode == RAN


@pytest.mark.parametrize(
    ("mode", "library"), [*((mode, "every.lib") for mode in ("MT", "MD", "MTd", "MDd")), ("MT", "every.c")]
)
def test_clang_cl_links_it_in_each_runtime_mode(every, execute, mode, library):
    """Microsoft's runtime cannot be had. The program links with none at all, so the library needs and names none."""
    clang_cl, kernel32 = (
        ["clang-22", "--driver-mode=cl", "--no-default-config"],
        every.run(MINGW, "-print-file-name=libkernel32.a").stdout.strip(),
    )
    every.write(
        "start.c",
        "int main(void); __declspec(dllimport) void ExitProcess(int); int _fltused;\nvoid start(void) { ExitProcess(main()); }\n",
    )
    sources = ["every_main.c", "start.c", *([library] if library.endswith(".c") else [])]
    assert every.run(*clang_cl, f"/{mode}", "/W4", "/WX", "/O2", "/GS-", "/c", *sources).stderr == ""
    inputs = [name.replace(".c", ".obj") for name in {*sources, library}]
    link = every.run(
        "lld-link-22", "/WX", "/nodefaultlib", "/entry:start", "/subsystem:console", *inputs, kernel32, "/out:app.exe"
    )
    assert link.stdout + link.stderr == "" and execute("app.exe", check=False).returncode == RAN
    assert b"DEFAULTLIB" not in every.read("every.lib").upper() and b".drectve" not in every.read("every.lib")


def test_it_needs_only_the_systems_loader_and_lock(every):
    def undefined(nm, file):
        return set(re.findall(r" U (\S+)", every.run(nm, file).stdout)) - {"_GLOBAL_OFFSET_TABLE_"}

    assert undefined("nm", "libevery.a") == {"dlopen", "dlsym", "pthread_mutex_lock", "pthread_mutex_unlock"}
    names = ("LoadLibraryExW", "GetProcAddress", "AcquireSRWLockExclusive", "ReleaseSRWLockExclusive")
    assert undefined("x86_64-w64-mingw32-nm", "every.lib") == {f"__imp_{name}" for name in names}


def test_header_carries_comments_and_names(every):
    header = every.read("every.h").decode()
    for text in (
        "/** Writes each argument back as a double. */\ncukiln_status every_scalars(",
        "/** Adds `N` to each item. */\ncukiln_status every_add_two(cukiln_launch launch, double* items);",
        "    /** Red first. */\n    cukiln_float4 colour;",
        "    /** The sum. */\n    every_Mode_add = 0,",
        "/** What each result is multiplied by. */\ncukiln_status every_factors_set(const float value[4]);",
    ):
        assert text in header


def test_a_compiler_with_another_layout_is_stopped(every):
    assert (
        "every_Settings_has_the_layout_of_the_gpu"
        in every.run("gcc", "-fpack-struct", "-c", "every_main.c", check=False).stderr
    )


def test_gpu_code_is_nvccs_and_is_compressed(project):
    project.write("k.cu", FILL)
    project.kernels("k.cu", "-o", "k.lib", "--arch=80,90")
    gencode = [f"-gencode=arch=compute_{a},code={code}_{a}" for a, code in ((80, "sm"), (90, "sm"), (90, "compute"))]
    project.nvcc("-fatbin", "-Xfatbin=-compress-all", *gencode, "k.cu", "-o", "k.fatbin")
    assert project.read("k.fatbin") in project.read("k.lib") and b".text._Z4fill" not in project.read("k.fatbin")


def test_hello_world_is_small(project):
    project.write("k.cu", FILL)
    project.write("main.c", CALL_FILL)
    project.run(CUKILN, "kernels", "k.cu", "-o", "libk.a")
    project.run("gcc", "main.c", "libk.a", "-o", "app")
    assert len(project.read("app")) < 100_000


@pytest.mark.parametrize("system", ["linux", "windows"])
def test_arguments_reach_the_driver_byte_for_byte(project, execute, stand_in, system):
    project.write(
        "k.cu",
        "struct Odd { char c[3]; }; struct Big { double d[3]; }; __device__ int word;\n"
        'extern "C" __global__ void all(float a, Odd b, double c, float2 d, Big e, float f, short g) {}\n',
    )
    project.write(
        "main.c",
        """#include <stdio.h>
#include "k.h"
int main(void) {
    k_Odd odd = {{1, 2, 3}}; k_Big big = {{4, 5, 6}}; cukiln_float2 pair = {7, 8}; int word = 9, back = 0;
    cukiln_launch launch = {.grid = {2, 3}, .block = {4}, .shared_bytes = 70000};
    if (k_gpu_use(1) || k_all(launch, 1.5f, odd, 2.5, pair, big, 3.5f, -2) || k_word_set(&word) || k_word_get(&back)) return 1;
    return back != 9;
}""",
    )
    library, compiler, program = ("k.lib", MINGW, "app.exe") if system == "windows" else ("libk.a", "gcc", "app")
    project.kernels("k.cu", "-o", library)
    project.run(compiler, "main.c", library, *stand_in.link_options(system), "-o", program)
    lines = execute(program, through_bridge=False, env=stand_in.environment(SIZES="4,3,8,8,24,4,2")).stdout.splitlines()
    values = [("f", 1.5), ("3b", 1, 2, 3), ("d", 2.5), ("2f", 7, 8), ("3d", 4, 5, 6), ("f", 3.5), ("h", -2)]
    assert lines[-8:] == ["launch all on 1: 2 3 1, 4 1 1, 70000, 0", *(struct.pack(*value).hex() for value in values)]
    assert {"set 8 to 99000 for all on 0", "set 8 to 99000 for all on 1"} <= set(lines)


def test_tcc_passes_small_structs_as_the_library_expects(project, stand_in):
    project.write(
        "k.cu",
        "struct Mixed { double d; int i; };\n#pragma pack(1)\nstruct Packed { char c; int i; };\n__global__ void all(Mixed, Packed, float2, int) {}\n",
    )
    project.write(
        "main.c",
        '#include "k.h"\nint main(void) { k_Mixed m = {1, 2}; k_Packed p = {3, 4}; cukiln_float2 f = {5, 6}; return k_all(cukiln_cover(1, 1), m, p, f, 7); }',
    )
    project.kernels("k.cu", "-o", "libk.a")
    project.run("tcc", "main.c", "libk.a", "-o", "app")
    lines = project.run("./app", env=stand_in.environment(SIZES="12,5,8,4")).stdout.splitlines()
    assert lines[-4:] == [struct.pack(*value).hex() for value in [("<di", 1, 2), ("<bi", 3, 4), ("2f", 5, 6), ("i", 7)]]


@pytest.mark.parametrize(
    ("settings", "status", "words"),
    [
        ({"INIT": 100}, 100, "none was found"),
        ({"INIT": 34}, 10001, "driver was not found"),
        ({"INIT": 803}, 803, "Restart the computer"),
        ({"VERSION": 11080}, 10002, "too old"),
        ({"VERSION": 12080}, 10002, "too old"),
        ({"LOAD": 209}, 209, "not made for this model"),
        ({"LOAD": 999}, 999, "the driver's own words"),
    ],
)
def test_each_lack_gives_a_status_and_a_sentence(project, stand_in, settings, status, words):
    project.write("k.cu", FILL)
    project.write("main.c", CALL_FILL)
    project.kernels("k.cu", "-o", "libk.a")
    project.run("gcc", "main.c", "libk.a", "-o", "app")
    output = project.run("./app", env=stand_in.environment(QUIET=1, **settings)).stdout
    assert output.startswith(f"{status} ") and words in output


@needs_no_gpu
def test_a_driver_outside_the_systems_folders_is_not_loaded(project, execute, stand_in):
    project.write("k.cu", FILL)
    project.write("main.c", CALL_FILL)
    stand_in.link_options("windows")
    shutil.copytree(stand_in.folder, project.folder, dirs_exist_ok=True)
    for library, command in (
        ("libk.a", ["gcc", "-Wl,-rpath=$ORIGIN", "-o", "app"]),
        ("k.lib", [MINGW, "-o", "app.exe"]),
    ):
        project.kernels("k.cu", "-o", library)
        project.run(command[0], "main.c", library, *command[1:])
        assert execute(command[-1], env={"LD_LIBRARY_PATH": "."}).stdout.startswith("10001 ")


def test_only_what_is_launched_is_loaded_and_threads_load_it_once(project, stand_in):
    project.write("a.cu", "".join(f'extern "C" __global__ void a{n}() {{}}\n' for n in range(1000)))
    project.write("b.cu", FILL)
    project.write(
        "main.c",
        """#include <pthread.h>
#include "k.h"
static void* work(void* none) { return k_a500(cukiln_cover(1, 1)) ? &work : none; }
int main(void) {
    pthread_t threads[8]; void* result; int failed = 0;
    for (int i = 0; i < 8; ++i) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 8; ++i) pthread_join(threads[i], &result), failed |= result != 0;
    return failed;
}""",
    )
    project.kernels("a.cu", "b.cu", "-o", "k.c")
    project.run("gcc", "-fsanitize=thread", "main.c", "k.c", *stand_in.link_options("linux"), "-o", "app")
    lines = project.run("setarch", "-R", "./app").stdout.splitlines()
    assert lines.count("load fatbin") == 1 and {line for line in lines if "find" in line} == {"find a500"}


@pytest.mark.parametrize(("compiler", "ending"), [("gcc", ".a"), ("gcc", ".c"), (MINGW, ".lib"), (MINGW, ".obj")])
def test_two_libraries_share_a_program(project, execute, compiler, ending):
    project.write("k.cu", "struct P { float4 v; }; __global__ void fill(int* p, P) { *p = N; }\n")
    project.write(
        "main.c",
        """#include "one.h"
#include "two.h"
int main(void) {
    void* p; int n[2]; one_P a = {{0}}; two_P b = {a.v};
    if (one_gpu_allocate(&p, 8)) return 77;
    return one_fill(cukiln_cover(1, 1), p, a) || two_fill(cukiln_cover(1, 1), (int*)p + 1, b) || two_gpu_copy(n, p, 8) || n[0] != 1 || n[1] != 2;
}""",
    )
    for number, name in enumerate(("one", "two"), 1):
        project.kernels(
            "k.cu",
            f"-DN={number}",
            "-o",
            name + ending,
            *(["--target=x86_64-windows-gnu"] if compiler == MINGW else []),
        )
    program = "app.exe" if compiler == MINGW else "app"
    project.run(compiler, "-Wall", "-Werror", "main.c", "one" + ending, "two" + ending, "-o", program)
    assert execute(program, check=False).returncode == RAN


CTYPES = """import ctypes as c
class Launch(c.Structure):
    _fields_ = [("grid", c.c_uint * 3), ("block", c.c_uint * 3), ("stream", c.c_void_p), ("rest", c.c_uint * 6)]
library = c.CDLL("so/libevery.so")
library.every_add_two.argtypes = [Launch, c.c_void_p]
"""


def test_ctypes_calls_it(every, stand_in):
    script = CTYPES + "assert library.every_add_two(Launch((5,), (6,), 1), 0x1234) == 0"
    output = every.run(sys.executable, "-c", script, env=stand_in.environment(SIZES=8)).stdout
    assert output.endswith(" on 0: 5 1 1, 6 1 1, 0, 1\n3412000000000000\n")


@needs_gpu
def test_pytorch_tensors_and_streams(every):
    pytest.importorskip("torch")
    script = (
        CTYPES
        + """import torch
stream = torch.cuda.Stream()
with torch.cuda.stream(stream):
    numbers = torch.arange(64, dtype=torch.float64, device="cuda")
    assert library.every_add_two(Launch((1,), (64,), stream.cuda_stream), numbers.data_ptr()) == 0
    assert numbers.sum().item() == 63 * 32 + 128
"""
    )
    every.run(sys.executable, "-c", script)


@needs_gpu
@needs_program("compute-sanitizer")
def test_compute_sanitizer_is_clean(every):
    every.run("gcc", "every_main.c", "libevery.a", "-o", "app")
    assert "ERROR SUMMARY: 0 errors" in every.run("compute-sanitizer", "--error-exitcode=1", "./app").stdout


@needs_gpu
def test_ptx_serves_a_later_gpu_and_other_code_is_explained(project):
    project.write("k.cu", "__global__ void fill(int*, int) {}\n")
    project.write("main.c", CALL_FILL)
    for architecture, start in (("75", "0 No error"), ("121", "209 This program was not made")):
        project.kernels("k.cu", "-o", "libk.a", f"--arch={architecture}")
        project.run("gcc", "main.c", "libk.a", "-o", "app")
        assert project.run("./app").stdout.startswith(start)


@pytest.mark.parametrize("compiler", ["gcc", MINGW])
@pytest.mark.parametrize(
    ("option", "symbol"), [("-O2", "cuMemcpyHtoD_v2"), ("-DCUDA_API_PER_THREAD_DEFAULT_STREAM", "cuMemcpyHtoD_v2_ptds")]
)
def test_loader_passes_calls_to_the_right_version(project, execute, stand_in, compiler, option, symbol):
    system, program = ("windows", "app.exe") if compiler == MINGW else ("linux", "app")
    project.write(
        "main.c",
        """#include <cuda.h>
#include <stdio.h>
int main(void) {
    const char* text; CUresult status = cuInit(0);
    if (!status) { cuMemcpyHtoD(0, 0, 0); status = cuGraphCreate(0, 0); }
    cuGetErrorString(status, &text); printf("%d %s\\n", status, text);
}""",
    )
    project.run(CUKILN, "loader", "-o", "loader.c")
    flags = [*STRICT, "-std=c99", option, *project.flags("--cflags")]
    project.run(compiler, *flags, "-c", "main.c", "loader.c")
    project.run(compiler, "main.o", "loader.o", *stand_in.link_options(system), "-o", program)
    assert execute(program, through_bridge=False).stdout.startswith(
        f"{symbol}\n36 The NVIDIA graphics driver is too old"
    )
    project.run(compiler, "main.o", "loader.o", "-o", program)
    assert execute(program).stdout.startswith("1 invalid argument" if HAS_GPU else "34 This program needs an NVIDIA")


def test_loader_has_all_that_the_header_declares(project):
    project.run(CUKILN, "loader", "-o", "loader.c")
    project.run("gcc", "-c", "loader.c", *project.flags("--cflags"))
    defined = set(re.findall(r" T (cu[A-Z]\w+)", project.run("nm", "loader.o").stdout))
    project.write("all.c", "#include <cuda.h>\n")
    for option in ("-O0", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"):
        project.run("gcc", "-c", "all.c", "-aux-info", "list", option, *project.flags("--cflags"))
        declared = set(re.findall(r"extern CUresult (\w+)", project.read("list").decode()))
        assert len(declared) > 400 and declared <= defined
