"""cukiln build, run and flags, for Linux."""

import ctypes
import os
import pty
import shlex
import subprocess

import pytest
from conftest import CUKILN, HAS_GPU, HELLO, needs_gpu

MIX = {
    "k.cu": '__global__ void k(int* p) { *p = 1; }\nextern "C" int from_cu() { if (!k) k<<<1, 1>>>(0); return 1; }\n',
    "sub/k.cu": '__global__ void other() {}\nextern "C" int from_sub() { return 20; }\n',
    "p.cpp": '#include <string>\nextern "C" int from_cpp() { return std::stoi(std::string("300")); }\n',
    "c.c": '#include "c.h"\nint from_c(void) { int new = VALUE; return new; }\n',
}
MAIN = """#include <stdio.h>
int from_cu(void), from_sub(void), from_cpp(void), from_c(void);
int main(void) { printf("%d\\n", from_cu() + from_sub() + from_cpp() + from_c()); return 0; }
"""
USER = """#include <cstdio>
%s
__global__ void k(int* p) { *p = %s; }
int main() {
    int *p = nullptr, value = -1;
    cudaMalloc(&p, sizeof value);
    k<<<1, 1>>>(p);
    cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
    printf("%%d\\n", value);
}
"""


@pytest.fixture
def mix(project):
    for name, text in {**MIX, "main.c": MAIN, "c.h": "#define VALUE 4000\n"}.items():
        project.write(name, text)
    return project


def test_program_from_a_mix_is_cached_and_never_stale(mix):
    mix.make(*MIX, "main.c", "-o", "bin/app")
    assert mix.run("bin/app").stdout == "4321\n"
    again = mix.make(*MIX, "main.c", "-o", "bin/app", "--cukiln-explain").stderr
    assert sorted(again.splitlines()) == sorted(f"cukiln: {name}: whole command: reused" for name in [*MIX, "main.c"])
    mix.write("c.h", "#define VALUE 5000\n")
    assert (
        "c.c: whole command: rebuilt: c.h changed"
        in mix.make(*MIX, "main.c", "-o", "bin/app", "--cukiln-explain").stderr
    )
    assert mix.run("bin/app").stdout == "5321\n"


@pytest.mark.parametrize("options", [[], ["-rdc=true"], ["-rdc=true", "--engine=clang"]], ids=str)
def test_static_library_links_with_plain_gcc(mix, options):
    mix.make(*MIX, *options, "-o", "my libs/libmix.a")
    flags = mix.run("pkg-config", "--libs", "mix", env={"PKG_CONFIG_PATH": str(mix / "my libs")}).stdout
    assert not mix.run("gcc", "main.c", "-o", "app", *shlex.split(flags)).stderr
    assert mix.run("./app").stdout == "4321\n"
    mix.make("main.c", "my libs/libmix.a", "-o", "again")
    assert mix.run("./again").stdout == "4321\n"


def test_shared_library(mix):
    mix.make(*MIX, "-o", "libmix.so.1")
    assert ctypes.CDLL(mix / "libmix.so.1").from_cpp() == 300
    assert "soname: [libmix.so.1]" in mix.run("readelf", "-d", "libmix.so.1").stdout
    mix.make("main.c", "libmix.so.1", "-o", "app")
    assert mix.run("./app", env={"LD_LIBRARY_PATH": "."}).stdout == "4321\n"


def test_objects(mix):
    mix.make(*list(MIX)[1:], "-rdc=true", "-o", "many.o")
    mix.make("k.cu", "-o", "one.o")
    mix.run("g++", "-x", "c", "main.c", "-x", "none", "many.o", "one.o", "-o", "app", *mix.flags("--libs"))
    assert mix.run("./app").stdout == "4321\n"
    mix.make("main.c", "many.o", "one.o", "-o", "again")
    assert mix.run("./again").stdout == "4321\n"


@pytest.mark.parametrize("output", ["app", "app.exe"])
@pytest.mark.parametrize(
    ("definition", "declaration", "use"),
    [
        ("__device__ int f() { return 7; }", "__device__ int f();", "f()"),
        ("__device__ int v = 7;", "extern __device__ int v;", "v"),
    ],
    ids=["function", "variable"],
)
def test_device_linking_is_automatic(project, execute, definition, declaration, use, output):
    project.write("a.cu", USER % (declaration, use))
    project.write("b.cu", definition)
    assert "compiled as relocatable" in project.make("a.cu", "b.cu", "-o", output).stderr
    assert execute(output).stdout.strip() == ("7" if HAS_GPU else "-1")


@pytest.mark.parametrize(
    ("options", "machine_code", "ptx"),
    [
        ([], {75, 80, 90, 100, 110, 120}, "120"),
        (["--arch", "sm_90,8.0"], {80, 90}, "90"),
        (["-arch", "sm_86"], {86}, "86"),
    ],
)
def test_architectures(project, options, machine_code, ptx):
    project.write("a.cu", HELLO)
    report = project.run(CUKILN, "build", "a.cu", "-o", "a.o", "--no-compress", "--cukiln-explain", *options).stderr
    assert {
        int(line.split("ptxas for sm_")[1].split(":")[0]) for line in report.splitlines() if "ptxas for sm_" in line
    } == machine_code
    assert project.read("a.o").count(b".target sm_") == project.read("a.o").count(f".target sm_{ptx}\n".encode()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.cu -o a --target arm", "x86_64-linux-gnu, x86_64-windows-gnu, x86_64-windows-msvc"),
        ("a.cu -o a --arch 91", "sm_89, sm_90"),
        ("a.cu -o a -arch=sm_9O", "sm_89, sm_90"),
        ("a.cu -o a --arch 61", "CUDA 12.9 has it"),
        ("a.cu -o a -gencode arch=compute_70,code=sm_70", "CUDA 12.9 has it"),
        ("a.cu -o a.dylib", ".o, .a, .so, none for a program"),
        ("a.cu -o a --target x86_64-windows-gnu", ".o, .obj, .a, .lib, .dll, .exe"),
        ("a.cu -o a.dll --target x86_64-linux-gnu", ".o, .a, .so"),
        ("a.cu notes.txt -o a", "Inputs end in .cu"),
        ("b.cu -o a", "there is no file b.cu"),
        ("a.cu a.o -o ./a.o", "both an input and the output"),
        ("a.cu", "name the sources and the output"),
        ("a.cu -o a -ptx", "-ptx has no place"),
        ("a.cu -o a -Xcompiler -O2,--coverage", "keeps no objects"),
        ("a.cu -o a --engine gcc", "nvidia and clang"),
        ("a.cu -o a.exe --engine nvidia", "cannot compile for x86_64-windows-gnu"),
        ("a.cu -o a.exe --runtime MT", "needs --target x86_64-windows-msvc"),
        ("a.cu -o a.obj --target x86_64-windows-msvc --runtime ML", "MT, MD, MTd and MDd"),
        ("a.cu -o a.obj --target x86_64-windows-msvc", "Give --msvc-root"),
        ("a.cu -o a --toolkit 13.9", "cukiln sdk fetch 13.9"),
        ("a.cu -o a --no-such-option", "no-such-option"),
    ],
)
def test_bad_input(project, arguments, message):
    for name in ("a.cu", "notes.txt", "a.o"):
        project.write(name, HELLO)
    result = project.run(CUKILN, "build", *arguments.split(), check=False)
    assert result.returncode != 0 and message in result.stderr
    assert {path.name: path.read_text() for path in project.folder.iterdir()} == dict.fromkeys(
        ("a.cu", "notes.txt", "a.o"), HELLO
    )


@pytest.mark.parametrize("output", ["app", "liba.a", "a.dll"])
def test_a_failed_build_keeps_the_earlier_output(project, output):
    source = HELLO + 'extern "C" int f() { return 1; }\n'
    project.write("a.cu", source)
    project.make("a.cu", "-o", f"out/{output}")
    before = {path: path.read_bytes() for path in (project / "out").iterdir()}
    for fault in ["syntax error"] + ([] if output.endswith(".a") else ['int g(); extern "C" int h() { return g(); }']):
        project.write("a.cu", source + fault)
        assert "was not written" in project.make("a.cu", "-o", f"out/{output}", check=False).stderr
        assert {path: path.read_bytes() for path in (project / "out").iterdir()} == before


@pytest.mark.parametrize("output", ["sortie é/$x y", "sortie é/MY APP.EXE"])
def test_files_as_people_save_them(project, execute, output):
    project.write("données $a/it's.CU", b"\xef\xbb\xbf" + HELLO.replace("\n", "\r\n").encode())
    project.make("données $a/it's.CU", "-rdc=true", "-o", output)
    assert execute(output).stdout.strip() == "hello"


def test_progress_shows_on_a_terminal_only(project):
    project.write("a.cu", HELLO)
    assert project.make("a.cu", "-o", "app").stderr == ""
    screen, terminal = pty.openpty()
    command = [CUKILN, "build", "a.cu", "-o", "app", "--arch=90"]
    subprocess.run(command, cwd=project.folder, env=project.environment, stderr=terminal, check=True)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 1000)
    assert shown[:-1] == b"\r\033[K[1/1] a.cu\r\033[Klinking app\r\033[K"


def test_run_passes_on_arguments_input_and_exit_code(project):
    project.write(
        "a.cu", '#include <cstdio>\nint main(int n, char** a) { printf("%s %s %c", a[1], a[2], getchar()); return n; }'
    )
    process = project.start(CUKILN, "run", "a.cu", "--", "--help", "a b", stdin=subprocess.PIPE)
    assert (process.communicate("x")[0], process.returncode) == ("--help a b x", 3)


@needs_gpu
def test_default_architectures_on_a_gpu(project):
    project.write("a.cu", USER % ("", "7"))
    project.run(CUKILN, "build", "a.cu", "-o", "app")
    assert project.run("./app").stdout == "7\n"
