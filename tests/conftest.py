import ctypes
import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import wine_bridge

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


HAS_GPU = has_gpu()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs an NVIDIA GPU")
NO_GPU_EXIT_CODE = 77


class Project:
    """A folder to build in, with a cache and a temporary folder of its own."""

    def __init__(self, base):
        self.folder, self.cache, self.temporary = (base / name for name in ("project", "cache", "tmp"))
        self.folder.mkdir()
        self.temporary.mkdir()
        inherited = {name: value for name, value in os.environ.items() if name not in ("CUKILN_FLAGS", "MAKEFLAGS")}
        self.environment = {**inherited, "CUKILN_CACHE_DIR": str(self.cache), "TMPDIR": str(self.temporary)}
        self.environment["PATH"] = f"{BIN}:{inherited['PATH']}"
        self.environment.setdefault("CUKILN_HOME", str(ROOT / "build" / "home"))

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

    def make(self, *arguments, **options):
        """`cukiln build`, for one architecture unless the arguments name some."""
        names_one = any(str(word).startswith(("--arch", "-arch", "-gencode")) for word in arguments)
        return self.run(CUKILN, "build", *arguments, *([] if names_one else ["--arch=90"]), **options)

    def flags(self, *arguments):
        return shlex.split(self.run(CUKILN, "flags", *arguments).stdout)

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


@pytest.fixture(scope="session")
def wine_prefix():
    """One prefix for all workers, since making one takes seconds. Wine lets only one of them set it up."""
    return os.environ.get("WINEPREFIX", str(ROOT / "build" / "wine"))


@pytest.fixture(scope="session")
def bridge(tmp_path_factory):
    if ready := os.environ.get("CUKILN_WINE_BRIDGE"):
        return Path(ready)
    folder = tmp_path_factory.mktemp("bridge")
    wine_bridge.build(folder, shlex.split(subprocess.check_output([CUKILN, "flags", "--cflags"], text=True)))
    return folder


@pytest.fixture
def execute(project, wine_prefix, request):
    """Run a Linux or Windows program. With a GPU, a Windows one reaches it through the bridge."""

    def execute(program, *arguments, through_bridge=HAS_GPU, **options):
        if not str(program).lower().endswith(".exe"):
            return project.run(project / program, *arguments, **options)
        for dll in request.getfixturevalue("bridge").glob("*.dll") if through_bridge else []:
            shutil.copy(dll, (project / program).parent)
        libraries = [word[2:] for word in project.flags("--libs") if word.startswith("-L") and "stubs" not in word]
        environment = {
            "WINEPREFIX": wine_prefix,
            "WINEDEBUG": "-all",
            "TMPDIR": "/tmp",
            "LD_LIBRARY_PATH": ":".join([*libraries, os.environ.get("LD_LIBRARY_PATH", "")]),
        }
        # Wine's server outlives the program, and would hold a pipe open.
        script = 'wine "$@" >wine.out 2>wine.err; code=$?; cat wine.out; cat wine.err >&2; exit $code'
        return project.run("sh", "-c", script, "sh", project / program, *arguments, env=environment, **options)

    return execute
