import ctypes
import os
import re
import shlex
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
import wine_bridge
from local_index import Index

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("CUKILN_BIN", ROOT / "build" / "bin"))
CUKILN = str(BIN / "cukiln")
DROP_IN = str(BIN / "cukiln-nvcc")
MINGW = "x86_64-w64-mingw32-gcc"
NEW_GCC = "g++"
OLD_GCC = "/usr/bin/g++"  # The distribution's own, which nvcc accepts.
OLD_NVCC = ROOT / "build/hosts/bin/nvcc"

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
needs_conda = pytest.mark.skipif(
    not OLD_NVCC.exists(), reason="needs CUDA 12.4, which ./dev installs if it has micromamba"
)
needs_no_gpu = pytest.mark.skipif(HAS_GPU, reason="is about machines with no GPU")
NO_GPU_EXIT_CODE = 77


def bare_nvcc():
    """NVIDIA's own program, as what is named nvcc may be a script that starts it."""
    plan = subprocess.run(["nvcc", "--dryrun", "-cubin", "a.ptx"], capture_output=True, text=True, check=True).stderr
    return max(Path(re.search("_HERE_=(.*)", plan)[1]).glob("nvcc*"), key=lambda path: path.stat().st_size)


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"needs {name}")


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

    def use_bare_nvcc(self):
        """With its default host compiler, which a script might override."""
        self.environment["CUKILN_NVCC"] = str(bare_nvcc())
        self.environment.pop("NVCC_CCBIN", None)

    def cukiln(self, *arguments, **options):
        return self.run(DROP_IN, *arguments, **options)

    def build(self, *arguments, **options):
        """Build with cukiln, from slices alone. Returns the stages that ran."""
        lines = self.cukiln(*arguments, "--cukiln-explain", **options).stderr.splitlines()
        assert not any("from whole files" in line or "left to nvcc" in line for line in lines), "\n".join(lines)
        return {line.split(": ")[2] for line in lines if line.startswith("cukiln: ") and ": rebuilt: " in line}

    def make(self, *arguments, command="build", **options):
        """`cukiln build`, for one architecture unless the arguments name some."""
        names_one = any(str(word).startswith(("--arch", "-arch", "-gencode")) for word in arguments)
        return self.run(CUKILN, command, *arguments, *([] if names_one else ["--arch=90"]), **options)

    def kernels(self, *arguments, **options):
        return self.make(*arguments, command="kernels", **options)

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


class StandInDriver:
    """tests/kernels/stand_in_driver.c, which a program gets in place of NVIDIA's driver by loading it first."""

    def __init__(self, folder):
        self.folder, self.library = folder, folder / "libcuda.so.1"
        self.source = ROOT / "tests/kernels/stand_in_driver.c"
        subprocess.run(
            ["gcc", "-shared", "-fPIC", self.source, "-Wl,-soname=libcuda.so.1", "-o", self.library], check=True
        )

    def environment(self, **settings):
        return {"LD_PRELOAD": str(self.library), **{f"STAND_IN_{name}": str(value) for name, value in settings.items()}}

    def link_options(self, system):
        if system == "linux":
            return ["-Wl,--no-as-needed,--disable-new-dtags", self.library, f"-Wl,-rpath={self.folder}"]
        dll, loader = self.folder / "nvcuda.dll", self.folder / "load.c"
        subprocess.run([MINGW, "-shared", "-static", self.source, "-o", dll], check=True)
        loader.write_text(
            f'void* LoadLibraryA(const char*);\n__attribute__((constructor)) void load(void) {{ LoadLibraryA("Z:{dll}"); }}\n'
        )
        return [loader]


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    return StandInDriver(tmp_path_factory.mktemp("stand-in"))


@pytest.fixture
def index(project):
    with Index() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        project.environment.update(CUKILN_HOME=str(project / "home é"), PIP_INDEX_URL=server.url, no_proxy="127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def packages():
    if not (folder := BIN.parent / "packages").exists():
        pytest.skip("needs what `./dev package` makes")
    return folder


@pytest.fixture
def execute(project, wine_prefix, request):
    """Run a Linux or Windows program. With a GPU, a Windows one reaches it through the bridge."""

    def execute(program, *arguments, through_bridge=HAS_GPU, env=None, **options):
        if not str(program).lower().endswith(".exe"):
            return project.run(project / program, *arguments, env=env, **options)
        folder = (project / program).parent
        dlls = list(request.getfixturevalue("bridge").glob("*.dll")) if through_bridge else []
        added = [folder / dll.name for dll in dlls if not (folder / dll.name).exists()]
        for dll in dlls:
            shutil.copy(dll, folder)
            if (
                HAS_GPU
                and dll.name == "nvcuda.dll"
                and not (system := Path(wine_prefix, "drive_c/windows/system32", dll.name)).exists()
            ):
                system.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(dll, system)
        libraries = [word[2:] for word in project.flags("--libs") if word.startswith("-L") and "stubs" not in word]
        environment = {
            **(env or {}),
            "WINEPREFIX": wine_prefix,
            "WINEDEBUG": "-all",
            "LC_ALL": "C.UTF-8",
            "TMPDIR": "/tmp",
            "LD_LIBRARY_PATH": ":".join([*libraries, os.environ.get("LD_LIBRARY_PATH", "")]),
        }
        # Wine's server outlives the program, and would hold a pipe open. Its start fails now and then
        # unless addresses are fixed.
        script = 'setarch -R wine "$@" >wine.out 2>wine.err; code=$?; cat wine.out; cat wine.err >&2; exit $code'
        result = project.run("sh", "-c", script, "sh", project / program, *arguments, env=environment, **options)
        for dll in added:
            dll.unlink()  # A bundle that has gained a file is not updated.
        return result

    return execute
