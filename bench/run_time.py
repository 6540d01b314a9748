#!/usr/bin/env python3
"""Times run-time compilation beside CuPy and cuda.core, from source text to a finished launch. It needs a GPU.

Each figure is the median of several new processes. The clock starts once the peer is imported and has a context, and
before it has loaded NVRTC if it leaves that until then. NVRTC's own disk cache is off for all.
"""

import ctypes
import importlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from common import CUKILN, ROOT

SOURCES = {
    "plain": 'extern "C" __global__ void k(float* p) { *p += WIDTH; }\n',
    "fp16": '#include <cuda_fp16.h>\nextern "C" __global__ void k(float* p) { *p = __half(*p) + __half(WIDTH); }\n',
    "cub": """#include <cub/block/block_reduce.cuh>
extern "C" __global__ void k(float* p) {
    using Reduce = cub::BlockReduce<float, 32 * WIDTH>;
    __shared__ Reduce::TempStorage storage;
    *p = Reduce(storage).Sum(*p);
}
""",
}
REPEATS = 3
Run = Callable[[str, int], None]


def binding() -> Any:
    sys.path.append(str(ROOT / "tests/runtime"))
    return importlib.import_module("binding")


def with_cukiln() -> Run:
    library = binding()
    memory = library.gpu_ints(1)

    def run(source: str, width: int) -> None:
        program = library.Program(source, WIDTH=width)
        program.kernel()(memory, threads=32)
        library.call("gpu_synchronize")
        program.release()

    return run


def with_cupy() -> Run:
    cupy = importlib.import_module("cupy")
    memory = cupy.empty(1, dtype="float32")

    def run(source: str, width: int) -> None:
        cupy.RawKernel(source, "k", options=(f"-DWIDTH={width}", "--std=c++17"))((1,), (32,), (memory,))
        cupy.cuda.Device().synchronize()

    return run


def with_cuda_core() -> Run:
    core = importlib.import_module("cuda.core")
    device = core.Device()
    device.set_current()
    stream = device.create_stream()
    memory = device.allocate(4, stream=stream)
    flags = shlex.split(subprocess.check_output([CUKILN, "flags", "--cflags"], text=True))
    folders = [flag.removeprefix("-isystem") for flag in flags]

    def run(source: str, width: int) -> None:
        options = core.ProgramOptions(
            arch=f"sm_{device.arch}", define_macro=("WIDTH", str(width)), include_path=folders
        )
        kernel = core.Program(source, "c++", options).compile("cubin").get_kernel("k")
        core.launch(stream, core.LaunchConfig(grid=1, block=32), kernel, memory)
        stream.sync()

    return run


PEERS = {"cukiln": with_cukiln, "CuPy": with_cupy, "cuda.core": with_cuda_core}


def measure(peer: str, kind: str, variants: int) -> None:
    run = PEERS[peer]()
    times = []
    for width in range(1, variants + 1):
        start = time.perf_counter()
        run(SOURCES[kind], width)
        times.append(1e3 * (time.perf_counter() - start))
    print(json.dumps(times))


def memory_over(rounds: int) -> None:
    run = with_cukiln()
    for at in range(rounds + 1):
        run(SOURCES["plain"], at)
        if at % (rounds // 5) == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            ctypes.CDLL("libcuda.so.1").cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
            print(f"round {at}: {pages / 256:.1f} MiB resident, {(total.value - free.value) >> 20} MiB on the GPU")


def in_new_process(folder: str, library: Path, *arguments: str) -> str:
    caches = dict.fromkeys(("CUKILN_CACHE_DIR", "CUPY_CACHE_DIR"), folder)
    environment = {**os.environ, **caches, "CUDA_CACHE_DISABLE": "1", "LIBCUKILN": str(library)}
    return subprocess.check_output([sys.executable, __file__, *arguments], env=environment, text=True)


def compare(library: Path) -> None:
    print(f"{'ms':18}{'first':>9}{'second':>9}{'further':>9}{'disk hit':>9}{'prepared':>9}")
    for kind, source in SOURCES.items():
        for peer in PEERS:
            rows = []
            for _ in range(REPEATS):
                with tempfile.TemporaryDirectory() as folder:
                    first, second, *further = json.loads(in_new_process(folder, library, peer, kind, "4"))
                    row = [first, second, statistics.mean(further)]
                    row += json.loads(in_new_process(folder, library, peer, kind, "1"))
                    if peer == "cukiln":
                        Path(folder, "k.cu").write_text(source)
                        prepare = ["prepare", "k.cu", "-o", ".", "--arch=native", "--variant=WIDTH=1"]
                        subprocess.run([str(CUKILN), *prepare], cwd=folder, check=True)
                        beside = Path(shutil.copy(library, folder))
                        row += json.loads(in_new_process(f"{folder}/empty", beside, peer, kind, "1"))
                    rows.append(row)
            figures = "".join(f"{statistics.median(column):9.1f}" for column in zip(*rows, strict=True))
            print(f"{kind:6}{peer:12}{figures}", flush=True)


def main() -> None:
    library = CUKILN.parent.parent / "lib/libcukiln.so.0"
    match sys.argv[1:]:
        case []:
            compare(library)
        case ["memory", rounds]:
            with tempfile.TemporaryDirectory() as folder:
                print(in_new_process(folder, library, "rounds", rounds), end="")
        case ["rounds", rounds]:
            memory_over(int(rounds))
        case [peer, kind, variants]:
            measure(peer, kind, int(variants))
        case _:
            sys.exit("usage: run_time.py [memory ROUNDS]")


if __name__ == "__main__":
    main()
