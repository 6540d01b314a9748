#!/usr/bin/env python3
"""Times a launch through each interface, and the first launch from a library of 1,000 kernels. It needs a GPU."""

import subprocess
import tempfile
from pathlib import Path

from common import CUKILN, ROOT

BODY = "float s = *p; for (int i = 0; i < 4; ++i) s = sinf(s + {0}); *p = s;"
FIRST_LAUNCH = """#include <stdio.h>
#include <time.h>
#include "many.h"
int cuMemGetInfo_v2(size_t*, size_t*);
static double now(void) {
    struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}
int main(void) {
    void* p; size_t before, after, total;
    if (many_gpu_allocate(&p, 4) || cuMemGetInfo_v2(&before, &total)) return 1;
    const double start = now();
    if (many_k500(cukiln_cover(1, 1), p) || many_gpu_synchronize()) return 1;
    const double end = now();
    cuMemGetInfo_v2(&after, &total);
    printf("%.1f ms, %zu KB of GPU memory\\n", end - start, (before - after) / 1024);
}
"""


def many_kernels(count: int) -> str:
    return "".join(f"__global__ void k{n}(float* p) {{ {BODY.format(n)} }}\n" for n in range(count))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str | Path) -> None:
            subprocess.run(command, cwd=folder, check=True)

        kernel = ROOT / "bench/launch/kernel.cu"
        run(CUKILN, "kernels", kernel, "--arch=native", "-o", "liblibrary.a")
        options = ["--arch=native", "-O2", "-I.", "-lcuda", "-lcukiln"]
        run(CUKILN, "build", kernel.with_name("main.cu"), "liblibrary.a", *options, "-o", "launch")
        run("./launch", kernel)

        Path(folder, "many.cu").write_text(many_kernels(1000))
        Path(folder, "first.c").write_text(FIRST_LAUNCH)
        run(CUKILN, "kernels", "many.cu", "--arch=native", "-o", "libmany.a")
        run(CUKILN, "build", "first.c", "libmany.a", *options, "-o", "first")
        for loading in ("LAZY", "EAGER"):
            print(f"first launch of 1,000 kernels, {loading.lower()}: ", end="", flush=True)
            run("env", f"CUDA_MODULE_LOADING={loading}", "./first")


if __name__ == "__main__":
    main()
