"""Each example builds without a word, and runs as far as this machine allows."""

import re
import shutil

import pytest
from conftest import CUKILN, HAS_GPU, NO_GPU_EXIT_CODE, ROOT

EXAMPLES = ROOT / "examples"


def assert_ran(result, pattern):
    if HAS_GPU:
        assert result.returncode == 0 and re.search(pattern, result.stdout), result
    else:
        assert result.returncode == NO_GPU_EXIT_CODE and "no usable GPU" in result.stderr, result


@pytest.mark.parametrize(
    ("name", "programs", "pattern"),
    [
        ("static-library", ["linux/app", "windows/app.exe"], "12 24 36"),
        ("kernel-library", ["linux/app", "windows/app.exe"], "12 24 36"),
        ("plain-c", ["windows/app.exe"], r"filled with 42 in \d"),
        ("scan-dll", ["windows/app.exe"], "0 3 4 8 9"),
        ("host-compiler", ["linux/app"], "(?s)Clang.*Hello from the GPU"),
    ],
)
def test_built_example(project, execute, name, programs, pattern):
    shutil.copytree(EXAMPLES / name, project.folder, dirs_exist_ok=True)
    messages = project.run("./build.sh", "--arch=75,90", env={"CXX": "clang++-22"}).stderr
    assert [line for line in messages.splitlines() if not line.startswith("cukiln: fetching")] == []
    for program in programs:
        assert_ran(execute(program, check=False), pattern)


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("hello/hello.cu", "Hello from GPU thread 3"),
        ("gpu-beats-cpu/race.cu", r"CPU \d{3,}.* GPU \d\d?\..* equal sums"),
    ],
)
def test_run_example(project, source, pattern):
    assert_ran(project.run(CUKILN, "run", EXAMPLES / source, "-O2", check=False), pattern)
    assert not list(project.folder.iterdir())
