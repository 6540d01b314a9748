"""Windows libraries and programs, linked by real MinGW and LLD, and run under Wine."""

import re
import shlex
import shutil

import pytest
from conftest import CUKILN, HAS_GPU, HELLO, MINGW

GCC = [MINGW, "-Wall", "-Wextra", "-Werror"]

LIBRARY = """#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>
enum Mode { plain, twice = 2 };
using Count = std::uint32_t;
struct Range { Count first, last; };
typedef struct { Range range; Mode mode; } Job;
class Secret { std::string text = "secret"; public: int size() const { return text.size(); } };
__global__ void k() {}
static int helper() { return 1; }
int mangled() { return helper(); }
extern "C" {
__device__ int on_gpu() { return 1; }
int measure(const Job* __restrict__ job, bool add = true) noexcept { return (job->range.last - job->range.first) * job->mode + add; }
Secret* make_secret() { return new Secret; }
int by_reference(int& x) { return x; }
}
extern "C" std::size_t secret_size(const Secret* secret);
std::size_t secret_size(const Secret* secret) {
    int size = 0;
    try { throw std::runtime_error("x"); } catch (const std::exception&) { std::thread([&] { size = secret->size(); }).join(); }
    if (size < 0) k<<<1, 1>>>();
    return size;
}
"""
CALLER = """#include <stdio.h>
#include "lib.h"
int main(void) {
    const Job job = {{1, 4}, twice};
    printf("%d %d %d", measure(&job, true), (int)secret_size(make_secret()), from_c());
    return 0;
}
"""


def table_of(project, binary, pattern):
    return set(re.findall(pattern, project.run("x86_64-w64-mingw32-objdump", "-p", binary).stdout))


def exports_of(project, dll):
    return table_of(project, dll, r"\t\[ *\d+\] (\w+)\n")


def test_dll_with_header_and_import_libraries(project, execute):
    project.write("lib.cu", LIBRARY)
    project.write("more.c", "int from_c(void) { return 5; }\n")
    project.write("main.c", CALLER)
    assert "lib.h leaves out by_reference" in project.make("lib.cu", "more.c", "-o", "lib.dll").stderr
    assert exports_of(project, "lib.dll") == {"measure", "make_secret", "by_reference", "secret_size", "from_c"}
    assert table_of(project, "lib.dll", r"DLL Name: (.*)") == {"KERNEL32.dll", "msvcrt.dll", "cudart64_13.dll"}
    assert not project.run(*GCC, "-std=c99", "-pedantic", "main.c", "liblib.dll.a", "-o", "app.exe").stderr
    assert execute("app.exe").stdout == "7 6 5"

    project.write("bare.c", "__declspec(dllimport) int from_c(void);\nint start(void) { return from_c(); }\n")
    project.run(
        "clang++-22",
        "--driver-mode=cl",
        "/GS-",
        "/Zl",
        "-fuse-ld=lld",
        "bare.c",
        "lib.lib",
        "/link",
        "/entry:start",
        "/subsystem:console",
    )
    assert execute("bare.exe", check=False).returncode == 5


def test_marked_exports_and_the_users_own_header(project):
    project.write(
        "lib.h", '#include <cuda_runtime_api.h>\nextern "C" __declspec(dllexport) cudaError_t f(cudaStream_t stream);\n'
    )
    project.write(
        "lib.cu",
        '#include "lib.h"\ncudaError_t f(cudaStream_t s) { return cudaStreamQuery(s); }\nextern "C" void g() {}\n',
    )
    before = project.read("lib.h")
    for _ in range(2):
        assert "warning" not in project.make("lib.cu", "-o", "lib.dll").stderr
    assert project.read("lib.h") == before and exports_of(project, "lib.dll") == {"f"}
    assert b"#include <cuda_runtime_api.h>" in project.read("lib_exports.h")
    assert b"cudaError_t f(cudaStream_t s);" in project.read("lib_exports.h")


@pytest.mark.parametrize(
    "struct", ["struct alignas(32) S { char c; int i; };", "#pragma pack(1)\nstruct S { char c; int i; };"]
)
def test_a_struct_that_c_would_lay_out_differently_is_opaque(project, struct):
    project.write("lib.cpp", struct + '\nextern "C" int f(S* s) { return s->i; }\n')
    project.make("lib.cpp", "-o", "lib.dll")
    assert b"typedef struct S S;\n\n__declspec(dllimport) int f(S* s);" in project.read("lib.h")


def test_a_dll_must_export_something(project):
    project.write("a.cu", HELLO)
    assert "would export nothing" in project.make("a.cu", "-o", "a.dll", check=False).stderr


@pytest.mark.parametrize("options", [[], ["-rdc=true"]], ids=str)
def test_static_library_links_with_mingw_gcc(project, execute, options):
    project.write("lib.cu", LIBRARY)
    project.write(
        "main.c",
        '#include <stdio.h>\nvoid* make_secret(void); size_t secret_size(void*);\nint main(void) { printf("%d", (int)secret_size(make_secret())); return 0; }',
    )
    project.make("lib.cu", "--target=x86_64-windows-gnu", "-o", "libx.a", *options)
    flags = shlex.split(project.run("pkg-config", "--libs", "./x.pc").stdout)
    assert not project.run(*GCC, "main.c", "-o", "app.exe", *flags).stderr
    shutil.copy(project.run(CUKILN, "flags", "--target=x86_64-windows-gnu", "--dlls").stdout.strip(), project.folder)
    assert execute("app.exe").stdout == "6"


@pytest.mark.parametrize("language", ["c", "c++"])
def test_plain_code_calls_the_runtime_and_the_driver(project, execute, language):
    project.write(
        "a.c",
        """#include <windows.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>
int main(void) { int n = 0; CUdevice d; cudaGetDeviceCount(&n); printf("%d", n > 0 && !cuInit(0) && !cuDeviceGet(&d, 0)); return 0; }
""",
    )
    flags = project.flags("--target", "x86_64-windows-gnu", "-lcuda")
    assert not project.run(*GCC, "-x", language, "a.c", "-o", "a.exe", *flags).stderr
    assert table_of(project, "a.exe", r"DLL Name: (.*)") >= {"nvcuda.dll", "cudart64_13.dll"}
    assert execute("a.exe", through_bridge=True).stdout == str(int(HAS_GPU))


@pytest.mark.parametrize(
    ("runtime", "library", "macros"),
    [("MT", "libcmt", 0), ("/MD", "msvcrt", 1), ("MTd", "libcmtd", 2), ("mdd", "msvcrtd", 3)],
)
def test_msvc_runtime_is_chosen_once(project, runtime, library, macros):
    """Empty folders stand in for Microsoft's, so the sources include nothing."""
    for folder in ("VC/Tools/MSVC/14.40.1/include", "Windows Kits/10/Include/10.0.1.0"):
        (project / "msvc" / folder).mkdir(parents=True)
    check = f"#if defined(_DLL) + 2 * defined(_DEBUG) != {macros} || !defined(_MSC_VER)\n#error\n#endif\n"
    project.write("a.c", check + "int f(void) { return 1; }\n")
    project.write("b.cpp", check + "int g() { return 1; }\n")
    project.make(
        "a.c", "b.cpp", "--target=x86_64-windows-msvc", "--msvc-root=msvc", "--runtime", runtime, "-o", "x.lib"
    )
    assert re.findall(rb"DEFAULTLIB:(\w*(?:cmt|crt)\w*)", project.read("x.lib")) == [library.encode()] * 2


def test_cuda_source_for_the_msvc_abi(project):
    """Wine's C headers and libc++ stand in for Microsoft's, with the few declarations that they lack."""
    (project / "msvc/VC/Tools/MSVC/14.40.1").mkdir(parents=True)
    c_headers = shutil.copytree("/usr/include/wine/wine/msvcrt", project / "msvc/Windows Kits/10/Include/10.0.1.0/ucrt")
    with (c_headers / "math.h").open("a") as header:
        header.write(
            '#define HUGE_VALF __builtin_huge_valf()\nextern "C" float erfcf(float), fmaf(float, float, float);\n'
        )
    library = "-I/usr/lib/llvm-22/lib/clang/22/include/cuda_wrappers,-I/usr/lib/llvm-22/include/c++/v1"
    (c_headers.parent / "um").symlink_to("/usr/include/wine/wine/windows")
    stand_in = ["-Xcompiler", library, "-D_ALLOW_UNSUPPORTED_LIBCPP", "-D_LIBCPP_NO_VCRUNTIME", "-w"]
    project.write("a.cu", HELLO)
    project.build(
        "-c", "a.cu", "--cukiln-target=x86_64-windows-msvc", "--cukiln-msvc-root=msvc", "--cukiln-runtime=MT", *stand_in
    )
    assert b"?__device_stub__fill@@YAXPEAH@Z" in project.read("a.o")
    assert b"DEFAULTLIB:libcmt" in project.read("a.o")
