"""Debuggers and profilers show the right source lines, even where the cache has seen the code on other lines."""

import re

import pytest
from conftest import needs_gpu, needs_program

HEADER = """inline int never_used() { return 1; }
__device__ inline void put(int* p, int at) {
    p[at] = 1;  // the store
}
"""
SOURCE = """#include <cstdio>
#include <vector>
#include "put.h"
struct Settings { int count; float scale; };
static Settings defaults{3, 1.5f};
__global__ void fill(int* p, int at) {
    int doubled = 2 * at;
    put(p, doubled);  // in the kernel
}
int main(int argc, char**) {
    std::vector<int> sizes(defaults.count, 7);
    int total = sizes[1] * 6;
    printf("%d\\n", total);  // on the host
    int* p = nullptr;
    cudaMalloc(&p, 64);
    fill<<<1, 1>>>(p, argc > 1 ? 100 : 4);
    cudaDeviceSynchronize();
}
"""
ENGINES = pytest.mark.parametrize("engine", ["nvidia", pytest.param("clang", marks=needs_program("clang++-22"))])


def build_moved(project, *options):
    """Returns a function that gives the place of a comment, as NAME:LINE."""
    for above in ("", "// Every line moves.\n\n\n"):
        files = {"put.h": above + HEADER, "a.cu": above + SOURCE}
        for name, text in files.items():
            project.write(name, text)
        project.build("-c", "a.cu", *options)
    project.nvcc("a.o", "-o", "app")

    def place(comment):
        [(name, text)] = [(name, text) for name, text in files.items() if comment in text]
        return f"{name}:{len(text[: text.index(comment)].splitlines())}"

    return place


def run_tool(project, *command, **options):
    """NVIDIA's tools leave files in their temporary folder."""
    return project.run(*command, env={"TMPDIR": str(project.folder)}, **options).stdout


def debug(project, debugger, *commands):
    return run_tool(project, debugger, "-batch", "-nx", *(f"-ex={command}" for command in commands), "./app")


def line_table(project, object_file):
    """Of the machine code, as NAME:LINE and an address for each row."""
    data = project.read(object_file)
    project.write("code.cubin", data[data.index(b"\x7fELF", 1) :])
    rows = project.run("readelf", "--wide", "--debug-dump=decodedline", "code.cubin").stdout
    return re.findall(r"^(\S+:\d+) +(0x[0-9a-f]+|0)\b", re.sub(r" +(\d+) ", r":\1 ", rows), re.MULTILINE)


@pytest.mark.parametrize("option", ["-G", "-lineinfo"])
def test_the_gpus_line_table_is_nvccs(project, option):
    options = [option, "-arch=sm_90", "--no-compress"]
    place = build_moved(project, *options)
    project.nvcc("-c", "a.cu", "-o", "theirs.o", *options)
    table = line_table(project, "a.o")
    assert table == line_table(project, "theirs.o")
    assert {place("the store"), place("in the kernel")} <= {where for where, _ in table}


@needs_program("gdb")
@ENGINES
def test_gdb_sees_the_hosts_variables(project, engine):
    place = build_moved(project, "-g", f"--cukiln-engine={engine}")
    seen = debug(
        project, "gdb", f"break {place('on the host')}", "run", "print total", "print defaults", "whatis sizes"
    )
    assert "// on the host" in seen and "$1 = 42" in seen and "{count = 3, scale = 1.5}" in seen
    assert "std::vector<int" in seen


@needs_gpu
@needs_program("cuda-gdb")
def test_cuda_gdb_stops_in_a_kernel(project):
    place = build_moved(project, "-g", "-G", "-arch=native")
    seen = debug(project, "cuda-gdb", f"break {place('in the kernel')}", "run", "print doubled", "step", "backtrace")
    assert "// in the kernel" in seen and "$1 = 8" in seen and place("the store") in seen


@needs_gpu
@needs_program("compute-sanitizer")
@pytest.mark.parametrize("option", ["-G", "-lineinfo"])
def test_compute_sanitizer_names_the_line(project, option):
    place = build_moved(project, option, "-arch=native")
    seen = run_tool(project, "compute-sanitizer", "./app", "overrun", check=False)
    assert "Invalid __global__ write" in seen and place("the store") in seen and place("in the kernel") in seen


@needs_gpu
@needs_program("ncu")
def test_nsight_compute_counts_instructions_on_the_line(project):
    place = build_moved(project, "-lineinfo", "-arch=native")
    run_tool(
        project,
        "ncu",
        "--clock-control=none",
        "--section=SourceCounters",
        "--import-source=yes",
        "-o",
        "report",
        "./app",
    )
    seen = run_tool(project, "ncu", "-i", "report.ncu-rep", "--page=source", "--print-source=cuda,sass")
    line = place("the store").split(":")[1]
    assert re.search(rf"^\s*{line}\s+p\[at\] = 1;[^\n]*\n(.*\n){{0,8}}?.*\bSTG?\.E", seen, re.MULTILINE), seen
