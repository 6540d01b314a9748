#!/usr/bin/env python3
"""Build and run an STL and a Thrust program with each host compiler and toolkit, under plain nvcc and under cukiln.

Prints a Markdown table. Without a GPU, the programs run up to their first CUDA call.
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import CUKILN, ROOT

SOURCES = sorted((ROOT / "bench" / "hosts").glob("*.cu"))
NO_GPU = 77


def named_path(text: str) -> tuple[str, str]:
    name, separator, path = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=PATH")
    return name, path


def verdict(command: list[str], stem: Path) -> str:
    for source in SOURCES:
        program = f"{stem}-{source.stem}"
        build = subprocess.run([*command, str(source), "-o", program], capture_output=True, text=True, check=False)
        if build.returncode != 0:
            return "refuses" if "-- unsupported" in build.stderr else "fails"
        if "left to nvcc" in build.stderr:
            return "left to nvcc"
        if subprocess.run([program], check=False).returncode not in (0, NO_GPU):
            return "wrong"
    return "yes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", type=named_path, action="append", required=True, metavar="NAME=PATH")
    parser.add_argument("--nvcc", type=named_path, action="append", required=True, metavar="NAME=PATH")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the programs here, to run them on a GPU")
    parser.add_argument("options", nargs="*", help="for nvcc, after --")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)

        def cell(compiler: tuple[str, str], nvcc: tuple[str, str]) -> tuple[str, str]:
            command = [nvcc[1], "-ccbin", compiler[1], "-arch=sm_90", *options.options]
            name = f"{compiler[0]}-{nvcc[0]}".replace(" ", "")
            return verdict([str(CUKILN), *command, "--cukiln-explain"], folder / name), verdict(
                command, Path(scratch) / f"nvcc-{name}"
            )

        rows = [[pool.submit(cell, compiler, nvcc) for nvcc in options.nvcc] for compiler in options.compiler]
        print("| cukiln / nvcc | " + " | ".join(name for name, _ in options.nvcc) + " |")
        print("|---" * (len(options.nvcc) + 1) + "|")
        for (name, _), row in zip(options.compiler, rows, strict=True):
            print(f"| {name} | " + " | ".join(" / ".join(job.result()) for job in row) + " |", flush=True)
    sys.exit(any(job.result()[0] != "yes" for row in rows for job in row))


if __name__ == "__main__":
    main()
