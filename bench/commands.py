#!/usr/bin/env python3
"""Times the commands other than the drop-in beside their nearest peers, with an empty cache. Prints a Markdown table.

The small input has one kernel and the large one 200. It needs what `./dev test` builds and installs.
"""

import functools
import shlex
import sys
import tempfile
from pathlib import Path

from common import CUKILN, ROOT, measure
from launch import many_kernels

ROWS = [
    ("a library", "cukiln build k.cu -O2 --arch=90 -o libk.a", "nvcc -O2 -arch=sm_90 -lib k.cu -o libk.a"),
    (
        "a shared library",
        "cukiln build k.cu -O2 --arch=90 -o libk.so",
        "nvcc -O2 -arch=sm_90 -shared -Xcompiler -fPIC k.cu -o libk.so",
    ),
    ("the Clang engine", "cukiln build k.cu -O2 --arch=90 --engine=clang -o k.o", "nvcc -O2 -arch=sm_90 -c k.cu"),
    (
        "a DLL",
        "cukiln build k.cu -O2 --arch=90 -o k.dll",
        "nvcc -O2 -arch=sm_90 -shared -Xcompiler -fPIC k.cu -o libk.so",
    ),
    ("`kernels`", "cukiln kernels k.cu -O2 --arch=90 -o libk.a", "nvcc -O2 -arch=sm_90 -lib k.cu -o libk.a"),
    (
        "`kernels`, by `cukiln.exe`",
        f"setarch -R wine {shlex.quote(str(CUKILN))}.exe kernels k.cu -O2 --arch=90 -o k.lib",
        "nvcc -O2 -arch=sm_90 -lib k.cu -o libk.a",
    ),
    ("`prepare`", "cukiln prepare k.cu --arch=90 -o prepared", "nvcc -arch=sm_90 -cubin k.cu"),
]
ENTRY = '#ifndef __CUDACC_RTC__\nextern "C" void launch(float* p) { k0<<<1, 1>>>(p); }\n#endif\n'
RUNS = 3


@functools.cache
def seconds(command: str, kernels: int) -> float:
    """The least wall time."""
    times = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.cu").write_text(many_kernels(kernels) + ENTRY)
            words = [str(CUKILN) if word == "cukiln" else word for word in shlex.split(command)]
            variables = {"CUKILN_CACHE_DIR": f"{folder}/cache", "CUKILN_HOME": str(ROOT / "build/home")}
            cost = measure(
                words, Path(folder), variables | {"WINEPREFIX": str(ROOT / "build/wine"), "WINEDEBUG": "-all"}
            )
        if not cost.succeeded:
            sys.exit(f"{command} failed:\n{cost.messages}")
        times.append(cost.wall)
    return min(times)


def main() -> None:
    print("| Wall seconds | 1 kernel | nvcc | 200 kernels | nvcc |\n|---|---|---|---|---|")
    for name, *commands in ROWS:
        cells = [f"{seconds(command, kernels):.2f}" for kernels in (1, 200) for command in commands]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
