#!/usr/bin/env python3
"""Compile a project's CUDA files for Windows from one empty cache, and compare the CPU time with nvcc's for Linux."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from common import CUKILN, Compile, Cost, load, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, help="compile_commands.json files, or folders of .cu files")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="build every Nth file")
    parser.add_argument("--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--cukiln", type=Path, default=CUKILN)
    options = parser.parse_args()
    entries = [entry for project in options.projects for entry in load(project)][:: options.every]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:

        def build(number: int, entry: Compile) -> tuple[Cost, Cost]:
            command = entry.writing(Path(scratch) / f"{number}.o")
            for_windows = [str(options.cukiln), *command, "--cukiln-target=x86_64-windows-gnu", "--cukiln-explain"]
            linux = measure(command, entry.folder)
            windows = measure(for_windows, entry.folder, {"CUKILN_CACHE_DIR": f"{scratch}/cache"})
            if linux.succeeded:
                errors = [line for line in windows.messages.splitlines() if "error" in line or "fatal" in line]
                print(
                    f"{entry.source.name[:39]:<40}{linux.cpu:7.2f}{windows.cpu:7.2f}  {''.join(errors[:1])[-90:]}",
                    flush=True,
                )
            return linux, windows

        rows = [row for row in pool.map(build, range(len(entries)), entries) if row[0].succeeded]
    both = [(linux.cpu, windows.cpu) for linux, windows in rows if windows.succeeded]
    retries = sum("from whole files, because" in windows.messages for _, windows in rows)
    print(f"{len(both)} of nvcc's {len(rows)} files compile for Windows, {retries} after an unsliced retry")
    print(f"CPU against nvcc: {sum(w for _, w in both) / sum(n for n, _ in both):.2f} in total, ", end="")
    print(f"{geometric_mean(w / n for n, w in both):.2f} as a geometric mean")


if __name__ == "__main__":
    main()
