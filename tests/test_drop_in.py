"""cukiln takes nvcc's command lines and gives its outputs, messages and exit codes."""

import json
import shutil

import pytest
from conftest import CUKILN, DROP_IN, HELLO, OLD_GCC

LIBRARY = """namespace { __device__ int calls; }
__device__ int twice(int n) { return 2 * n + calls++; }
"""
CALLER = """#include <cstdio>
extern __device__ int twice(int);
namespace { __global__ void kernel(int* p) { *p = twice(*p); } }
int main() { if (!printf("linked\\n")) kernel<<<1, 1>>>(nullptr); }
"""
TWO_ARCHITECTURES = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=[sm_90,compute_90]"
MODES = [
    "-c",
    "-c -G",
    "-c -g -lineinfo",
    "-dc",
    "-dc -dlto -arch=sm_90",
    f"-c {TWO_ARCHITECTURES}",
    f"-c {TWO_ARCHITECTURES} --threads 2",
    "-ptx",
    "-cubin",
    "-fatbin",
    "-lib",
    "-shared -Xcompiler -fPIC",
    "-O3",
    "-c -std=c++14 --default-stream per-thread",
    "-c -ccbin clang++",
    "-c -Xcompiler -fsanitize=undefined",
    "-c -Xcompiler -fsanitize=address",
]


@pytest.mark.parametrize("mode", MODES)
def test_mode_matches_nvcc_and_repeats_exactly(project, mode):
    project.write("a.cu", HELLO + "namespace { __global__ void unnamed() {} }\nauto keep = unnamed;\n")
    arguments = [*mode.split(), "a.cu", "--no-compress"]
    project.nvcc(*arguments, "-o", "nvcc.out")
    project.build(*arguments, "-o", "first.out")
    project.build(*arguments, "-o", "second.out", "--cukiln-no-cache")
    project.assert_same("nvcc.out", "first.out")
    assert project.read("first.out") == project.read("second.out")


def test_repeats_exactly_without_an_external_symbol(project):
    project.write("a.cu", "namespace { __global__ void kernel() {} __device__ int variable; }\n")
    for options in (["--cukiln-no-cache"], ["--cukiln-no-slice"]):
        project.cukiln("-dc", "a.cu", "-o", "first.o", *options)
        project.cukiln("-dc", "a.cu", "-o", "second.o", *options)
        assert project.read("first.o") == project.read("second.o")


@pytest.mark.parametrize("options", [[], ["-dlto", "-arch=sm_90"]], ids=["plain", "lto"])
def test_separate_compilation(project, options):
    project.write("library.cu", LIBRARY)
    project.write("caller.cu", CALLER)
    reference = project.nvcc(
        "-rdc=true", "library.cu", "caller.cu", "-o", "reference", "--no-compress", *options, check=False
    )
    if "linker library load error" in reference.stderr:
        pytest.skip("this toolkit's nvlink cannot find libnvvm, so nvcc itself cannot link with -dlto")
    project.build("-dc", "library.cu", "caller.cu", *options)
    project.build("-dlink", "library.o", "caller.o", "-o", "device.o", *options)
    project.build("library.o", "caller.o", "device.o", "-nodlink", "-o", "stepwise")
    project.build("-rdc=true", "library.cu", "caller.cu", "-o", "at-once", "--no-compress", *options)
    project.assert_same("reference", "at-once")
    assert project.run("./stepwise").stdout == project.run("./at-once").stdout == "linked\n"


def test_one_source_links_twice_under_different_options(project):
    project.write("a.cu", '#include <cstdio>\nnamespace { __global__ void k() {} int n = printf("%d", N); }\n')
    project.write("main.cpp", "int main() {}\n")
    for n in (1, 2):
        project.build("-dc", "a.cu", f"-DN={n}", "-o", f"{n}.o")
    project.build("1.o", "2.o", "main.cpp")
    assert project.run("./a.out").stdout == "12"


@pytest.mark.parametrize(
    "options",
    [
        "-MD",
        "-MMD -MP",
        "-MD -MT target -MF other.d",
        "-MMD -odir out",
        "-MMD -MT t -odir out",
        "-MMD -o b.o -odir out",
    ],
)
def test_dependency_files(project, options):
    project.write(
        "a.cu", '#include <system.h>\n#ifdef __CUDA_ARCH__\n#include "device.h"\n#else\n#include "host.h"\n#endif\n'
    )
    for name in ("system/system.h", "device.h", "host.h"):
        project.write(name, f"struct Unused{len(name)} {{}};\n")
    (project / "out").mkdir()
    rules = []
    for tool in (project.nvcc, project.build, project.build):
        tool("-c", "a.cu", "-isystem", "system", *options.split())
        [path] = project.folder.rglob("*.d")
        rules.append((path, path.read_text()))
        path.unlink()
    assert "device.h" in rules[0][1] and "host.h" in rules[0][1]
    assert rules[0] == rules[1] == rules[2]


@pytest.mark.parametrize(
    "arguments",
    [
        "--version",
        "-M a.cu",
        "-E a.cu",
        "--bogus a.cu",
        "",
        "-c missing.cu",
        "-c a.cu -arch=sm_1",
        "-c a.cu -G -lineinfo",
        "missing.o",
    ],
)
def test_prints_what_nvcc_prints(project, arguments):
    project.write("a.cu", HELLO)
    ours, theirs = (tool(*arguments.split(), check=False) for tool in (project.cukiln, project.nvcc))
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)


def test_keep_leaves_whole_intermediate_files(project):
    project.write("a.cu", HELLO)
    project.cukiln("-c", "a.cu", "--keep")
    assert b"cudaGraphLaunch" in project.read("a.cpp1.ii")


def test_option_files_and_variables(project):
    project.write("a.cu", '#include <cstdio>\nint main() { printf("%d %d %d", A, B, C); }\n')
    project.write("options", "-DA=1\r\n-c -MD\n")
    variables = {"NVCC_PREPEND_FLAGS": "-DB=2", "NVCC_APPEND_FLAGS": "-DC=3 -o b.o"}
    project.build("--options-file", "options", "a.cu", env=variables)
    assert project.output_of("b.o") == "1 2 3"
    assert project.read("b.d").startswith(b"b.o : a.cu")
    project.write("options", "-DA=4\r\n-c -MD\n")
    project.build("--options-file", "options", "a.cu", env=variables)
    assert project.output_of("b.o") == "4 2 3"


def test_launcher_form_and_a_link_named_nvcc(project):
    project.write("a.cu", HELLO)
    (project / "bin").mkdir()
    (project / "bin/nvcc").symlink_to(DROP_IN)
    path = {"PATH": f"{project / 'bin'}:{project.environment['PATH']}"}
    for number, command in enumerate([[CUKILN, "nvcc"], [CUKILN, shutil.which("nvcc")], [project / "bin/nvcc"]]):
        project.run(*command, "-c", "a.cu", "-o", f"{number}.o", env=path)
    assert project.read("0.o") == project.read("1.o") == project.read("2.o")


@pytest.mark.parametrize(
    ("line", "starts"),
    [
        ('exec cukiln nvcc "$@"', 1),
        (f'tool="{DROP_IN}"; exec "$tool" "$@"', 1),
        (f'# Not cukiln\nexec {shutil.which("nvcc")} "$@"', 2),
        (f'folder=/opt/cukiln\nexec {shutil.which("nvcc")} "$@"', 2),
        ('exec "$COMPILER" "$@"', 3),
    ],
)
def test_a_script_named_nvcc(project, line, starts):
    """One that plainly starts cukiln is passed over. Any other is asked for its plan, and may still start cukiln."""
    project.write("a.cu", HELLO)
    project.write(
        "bin/nvcc", f'#!/bin/sh\necho >>starts; [ "$(wc -l <starts)" -lt 5 ] || exit\n{line}\n', executable=True
    )
    path = {"PATH": f"{project / 'bin'}:{project.environment['PATH']}", "COMPILER": DROP_IN}
    project.run(project / "bin/nvcc", "--version", env=path)
    project.cukiln("-c", "a.cu", env=path)
    assert len(project.read("starts")) == starts and project.output_of("a.o") == "hello\n"
    project.write("starts", "")
    assert "verify: a.o: same" in project.cukiln("-c", "a.cu", "--cukiln-verify", env=path).stderr


@pytest.mark.parametrize(("named", "missing"), [("g++-99", "g++-99"), ("empty", "empty/gcc")])
def test_a_missing_host_compiler_is_named(project, named, missing):
    project.write("a.cu", HELLO)
    (project / "empty").mkdir()
    result = project.cukiln("-c", "a.cu", "-ccbin", named, check=False)
    assert result.returncode == 1 and f"the host compiler {missing} was not found" in result.stderr


@pytest.mark.parametrize(
    "setting",
    [f"CMAKE_CUDA_COMPILER={DROP_IN}", f"CMAKE_CUDA_COMPILER_LAUNCHER={CUKILN}"],
    ids=["compiler", "launcher"],
)
def test_cmake(project, setting):
    project.write("library.cu", '#include "value.h"\n' + LIBRARY)
    project.write("value.h", "")
    project.write("caller.cu", CALLER)
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(demo CUDA)\nadd_executable(demo library.cu caller.cu)\n"
        "set_target_properties(demo PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n",
    )
    project.run("cmake", "-G", "Ninja", "-B", "build é", f"-D{setting}", "-DCMAKE_CUDA_ARCHITECTURES=90")
    project.run("ninja", "-C", "build é")
    assert project.run("build é/demo").stdout == "linked\n"
    assert "cicc" in project.run(CUKILN, "cache").stdout
    assert "no work to do" in project.run("ninja", "-C", "build é").stdout
    project.write("value.h", "// changed\n")
    assert "library.cu" in project.run("ninja", "-C", "build é").stdout


def test_graph_times_and_trace(project):
    project.write("a.cu", HELLO)
    graph = project.cukiln("-c", "a.cu", *TWO_ARCHITECTURES.split(), "--cukiln-graph").stdout
    assert "cicc for compute_80" in graph and "ptxas for sm_90" in graph
    assert not (project / "a.o").exists()
    assert "% of " in project.cukiln("-c", "a.cu", "--cukiln-times", "--cukiln-trace=trace.json").stderr
    assert "a.cu: host compile" in {event["name"] for event in json.loads(project.read("trace.json"))["traceEvents"]}


def test_no_slice_matches_nvcc(project):
    project.write("a.cu", HELLO)
    report = project.cukiln("a.cu", "--cukiln-no-slice", "--cukiln-verify", "--cukiln-times").stderr
    assert "verify: a.out: same" in report and "kept" not in report
    assert project.run("./a.out").stdout == "hello\n"


def test_verify_finds_a_difference(project):
    # The host compiler gives each build another constant, as a slicing fault might.
    project.write("gcc", f'#!/bin/sh\nexec {OLD_GCC} -DVALUE=$$ "$@"\n', executable=True)
    project.write("a.cu", "__global__ void k(int* p) { *p = VALUE; }\n")
    result = project.cukiln("-c", "a.cu", "-ccbin", project / "gcc", "--cukiln-verify", check=False)
    assert result.returncode == 1
    assert "only in nvcc's: sm_75 .text._Z1kPi" in result.stderr


def test_compare_leaves_out_a_module_id_and_nothing_after_it(project):
    source = "namespace v4 { namespace { __device__ int hidden; } }\n__global__ void k() { v4::hidden += %d; }\n"
    project.write("a.cu", source % 1)
    project.nvcc("-ptx", "a.cu", "-o", "theirs.ptx")
    project.build("-ptx", "a.cu", "-o", "same.ptx")
    project.assert_same("theirs.ptx", "same.ptx")
    project.write("a.cu", source % 2)
    project.build("-ptx", "a.cu", "-o", "other.ptx")
    assert project.run(CUKILN, "compare", "same.ptx", "other.ptx", check=False).returncode == 1
