"""Odd paths, missing tools, interrupts, crashes and sharing the machine."""

import json
import os
import re
import signal
import subprocess
import time

import pytest
from conftest import CUKILN, DROP_IN, HELLO

SLOW_COMPILER = """#!/bin/sh
case "$*" in *cudafe1.cpp*) sleep 600 & echo $! > sleeper.tmp; mv sleeper.tmp sleeper; wait;; esac
exec gcc "$@"
"""


@pytest.mark.parametrize("name", ["a b", "it's", 'say "hi"', "$HOME `id`", "café,1", "back\\slash"])
def test_odd_paths(project, name):
    project.folder = project.folder.rename(project.folder.with_name(name))
    project.temporary = project.temporary.rename(project.temporary.with_name(f"tmp {name}"))
    project.environment["TMPDIR"] = str(project.temporary)
    project.write(f"{name}/{name}.cu", HELLO.replace("hello", '" __FILE__ "'))
    line_table = [] if '"' in name else ["-lineinfo"]  # PTX has no way to spell such a file name.
    project.build("-c", "-g", *line_table, "-MD", f"{name}/{name}.cu")
    assert (project / f"{name}.d").exists()
    project.build(f"{name}.o", "-o", f"{name}/program")
    assert project.run(f"{name}/program").stdout == f"{name}/{name}.cu\n"


def test_include_folder_with_a_dollar(project):
    project.write("in $c/a.h", HELLO)
    project.write("a.cu", "#include <a.h>\n")
    project.build("a.cu", "-Iin $c")
    assert project.run("./a.out").stdout == "hello\n"


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbf" + HELLO.encode(), HELLO.replace("\n", "\r\n").encode(), b"// caf\xe9\n" + HELLO.encode()],
    ids=["bom", "crlf", "latin-1"],
)
def test_files_as_editors_save_them(project, saved):
    project.write("a.cu", HELLO)
    project.build("-c", "a.cu", "-o", "clean.o")
    project.write("a.cu", saved)
    project.build("-c", "a.cu", "--cukiln-no-cache")
    assert project.read("a.o") == project.read("clean.o")


def test_source_that_cannot_be_sliced_passes_through(project):
    project.write(
        "a.cu", "#include <cstdio>\n" + "namespace n {" * 210 + "}" * 210 + 'int main() <% puts("whole"); %>\n'
    )
    assert "from whole files" in project.cukiln("a.cu", "--cukiln-explain").stderr
    assert project.run("./a.out").stdout == "whole\n"
    assert "retried: 1 files" in project.run(CUKILN, "cache").stdout


@pytest.mark.parametrize(
    ("command", "variables", "fix"),
    [
        ([DROP_IN], {"CUKILN_NVCC": "/nowhere/nvcc"}, "Set it to the path"),
        ([CUKILN, "/nowhere/nvcc"], {}, "Give the path"),
        ([CUKILN, "nvcc-99"], {}, "cukiln sdk fetch"),
        ([DROP_IN, "-ccbin", "no-such-g++"], {}, "apt install g++"),
        ([DROP_IN, "-o", "missing/a.o"], {}, "cannot write missing/a.o"),
        ([DROP_IN], {"CUKILN_CACHE_SIZE": "lots"}, "such as 5G"),
    ],
)
def test_one_message_with_the_fix(project, command, variables, fix):
    project.write("a.cu", HELLO)
    result = project.run(*command, "-c", "a.cu", env=variables, check=False)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and fix in result.stderr


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.startswith("Z")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_leaves_nothing(project, number):
    project.write("a.cu", HELLO)
    project.write("a.o", "earlier")
    compiler = project.write("bin/gcc", SLOW_COMPILER, executable=True)
    process = project.start(
        DROP_IN, "-c", "a.cu", "-ccbin", compiler, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    while not (project / "sleeper").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(number)
    process.communicate(timeout=60)
    assert process.returncode == -number
    assert not is_running(project.read("sleeper").decode().strip())
    assert project.read("a.o") == b"earlier"
    assert {path.name for path in project.folder.iterdir()} == {"a.cu", "a.o", "bin", "sleeper"}


def test_crashed_stage_keeps_the_earlier_output(project):
    project.write("a.cu", HELLO)
    project.write("a.o", "earlier")
    crash = '#!/bin/sh\ncase "$*" in *cudafe1.cpp*) gcc "$@"; kill -SEGV $$;; esac\nexec gcc "$@"\n'
    result = project.cukiln("-c", "a.cu", "-ccbin", project.write("bin/gcc", crash, executable=True), check=False)
    assert result.returncode != 0 and "gcc died of signal 11" in result.stderr
    assert project.read("a.o") == b"earlier"


def test_a_slow_machine_leaves_ciccs_heap_as_it_is(project):
    """Some kernels come out differently if it does not."""
    kernel = "int keys[4] = {p[0], p[1], p[2], p[3]}; cub::BlockRadixSort<int, 128, 4>().Sort(keys); *p = keys[0];"
    project.write("a.cu", f"#include <cub/block/block_radix_sort.cuh>\n__global__ void sort(int* p) {{ {kernel} }}\n")

    def pages_given_back(microseconds):
        trace = ["-ff", "-o", f"calls{microseconds}", "-e", "trace=execve,mmap,madvise"]
        delay = f"--inject=mmap:delay_exit={microseconds}"
        project.run("strace", *trace, delay, DROP_IN, "-ptx", "a.cu", "--cukiln-no-cache")
        logs = (path.read_text() for path in project.folder.glob(f"calls{microseconds}.*"))
        (log,) = (log for log in logs if "/cicc" in log)
        return re.findall(r"madvise\(\w+, (\d+)", log)

    assert pages_given_back(1) == pages_given_back(20_000)


def test_output_to_a_device(project):
    project.write("a.cu", HELLO)
    assert ".entry _Z4fillPi" in project.cukiln("-ptx", "a.cu", "-o", "/dev/stdout").stdout


def lanes(project):
    return len({event["tid"] for event in json.loads(project.read("trace.json"))["traceEvents"]})


@pytest.mark.parametrize("tokens", [0, 2])
def test_jobserver_sets_the_width_and_gets_its_tokens_back(project, tokens):
    project.write("a.cu", HELLO)
    reader, writer = os.pipe()
    os.write(writer, b"+" * tokens)
    flags = {"MAKEFLAGS": f"-j{tokens + 1} --jobserver-auth={reader},{writer}"}
    project.build("-c", "a.cu", "-arch=all-major", "--cukiln-trace=trace.json", env=flags, pass_fds=(reader, writer))
    os.close(writer)
    assert lanes(project) == tokens + 1
    assert os.read(reader, 10) == b"+" * tokens
    os.close(reader)


def test_under_real_make(project):
    project.write("a.cu", HELLO)
    project.write("Makefile", f"a.o:\n\t+'{DROP_IN}' -c a.cu -arch=all-major --cukiln-trace=trace.json\n")
    assert not project.run("make", "-j4").stderr
    assert lanes(project) == 4


def test_without_a_jobserver_it_stays_within_its_cores(project):
    project.write("a.cu", HELLO)
    one_core = {min(os.sched_getaffinity(0))}
    project.build("-c", "a.cu", "--cukiln-trace=trace.json", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert lanes(project) == 1
