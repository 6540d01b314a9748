#!/usr/bin/env python3
"""Compare the kernel times of two builds of some programs, as Nsight Compute measures them on a GPU.

Each folder holds programs of the same names. A program runs in its own folder.
"""

import argparse
import csv
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

SHORTEST_NS = 8000
"""Below this, a kernel's time is mostly its launch."""


def kernel_times(program: Path, arguments: list[str], launches: int) -> dict[str, float]:
    command = ["ncu", "--csv", "--metrics=gpu__time_duration.sum", "--print-units=base", "--clock-control=none"]
    command += [f"--launch-count={launches}", "--kill=yes", "--print-kernel-base=demangled", str(program), *arguments]
    output = subprocess.run(command, cwd=program.parent, capture_output=True, text=True, check=False).stdout
    times = defaultdict(list)
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        times[row["Kernel Name"].partition("(")[0]].append(float(row["Metric Value"].replace(",", "")))
    return {name: median(values) for name, values in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("others", type=Path, nargs="+")
    parser.add_argument(
        "--program", action="append", required=True, metavar="'PATH [ARGUMENTS]'", help="within each folder"
    )
    parser.add_argument("--launches", type=int, default=24)
    parser.add_argument("--skip", action="append", default=[], metavar="TEXT", help="kernels from a prebuilt library")
    options = parser.parse_args()
    ratios: dict[Path, list[float]] = {other: [] for other in options.others}
    for name, *arguments in map(str.split, options.program):
        reference, *others = (
            kernel_times((folder / name).resolve(), arguments, options.launches)
            for folder in [options.reference, *ratios]
        )
        for kernel, time in reference.items():
            if (
                time >= SHORTEST_NS
                and all(kernel in other for other in others)
                and not any(text in kernel for text in options.skip)
            ):
                for folder, other in zip(ratios, others, strict=True):
                    ratios[folder].append(other[kernel] / time)
                row = "".join(f"{values[-1]:7.2f}" for values in ratios.values())
                print(f"{Path(name).name[:24]:<25}{kernel[-36:]:<37}{time / 1000:9.0f} us{row}", flush=True)
    for folder, values in ratios.items():
        mean, over = geometric_mean(values), sum(value > 1.25 for value in values)
        print(f"{folder}: {len(values)} kernels, {mean:.3f}x, worst {max(values):.2f}x, {over} over 1.25x")


if __name__ == "__main__":
    main()
