import ctypes
import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("CUKILN_BIN", ROOT / "build" / "bin"))
CUKILN = str(BIN / "cukiln")
DROP_IN = str(BIN / "cukiln-nvcc")

HELLO = """#include <cstdio>
__global__ void fill(int* p) { *p = 7; }
int main() { if (!printf("hello\\n")) fill<<<1, 1>>>(nullptr); }
"""


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


needs_gpu = pytest.mark.skipif(not has_gpu(), reason="needs an NVIDIA GPU")


class Project:
    """A folder to build in, with a cache and a temporary folder of its own."""

    def __init__(self, base):
        self.folder, self.cache, self.temporary = (base / name for name in ("project", "cache", "tmp"))
        self.folder.mkdir()
        self.temporary.mkdir()
        inherited = {name: value for name, value in os.environ.items() if name not in ("CUKILN_FLAGS", "MAKEFLAGS")}
        self.environment = {**inherited, "CUKILN_CACHE_DIR": str(self.cache), "TMPDIR": str(self.temporary)}

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text, executable=False):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if executable:
            path.chmod(0o755)
        time.sleep(0.02)  # A file from the same clock tick as a build counts as edited during it.
        return path

    def read(self, name):
        return (self / name).read_bytes()

    def start(self, *command, env=None, **options):
        environment = {**self.environment, **(env or {})}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        return subprocess.Popen([str(word) for word in command], cwd=self.folder, env=environment, **pipes, **options)

    def run(self, *command, check=True, **options):
        process = self.start(*command, **options)
        out, err = process.communicate(timeout=600)
        assert not check or process.returncode == 0, f"{command} exited with {process.returncode}:\n{out}{err}"
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def nvcc(self, *arguments, **options):
        return self.run("nvcc", *arguments, **options)

    def cukiln(self, *arguments, **options):
        return self.run(DROP_IN, *arguments, **options)

    def build(self, *arguments, **options):
        """Build with cukiln, from slices alone. Returns the stages that ran."""
        lines = self.cukiln(*arguments, "--cukiln-explain", **options).stderr.splitlines()
        assert not any("from whole files" in line or "left to nvcc" in line for line in lines), "\n".join(lines)
        return {line.split(": ")[2] for line in lines if line.startswith("cukiln: ") and ": rebuilt: " in line}

    def assert_same(self, first, second):
        self.run(CUKILN, "compare", first, second)

    def output_of(self, object_file, *options):
        self.run("nvcc", object_file, "-o", "program", *options)
        return self.run("./program").stdout


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    assert not list(project.temporary.iterdir()), "a temporary file was left behind"
