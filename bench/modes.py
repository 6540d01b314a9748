#!/usr/bin/env python3
"""Time each mode of compiling beside nvcc, with an empty cache. Prints a Markdown table of how many times less CPU."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import CUKILN, ROOT, measure

ONE = ["-O3", "-std=c++17", "-arch=sm_90"]
MANY = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in (75, 80, 86, 90, 100, 120)]
LINK = ["-arch=sm_90", "-dlink", "OBJECT"]
MODES = {
    "-c": [[*ONE, "-c", "SOURCE"]],
    "-O0": [[*ONE[1:], "-c", "SOURCE"]],
    "-g": [[*ONE, "-g", "-c", "SOURCE"]],
    "-g -G": [[*ONE[1:], "-g", "-G", "-c", "SOURCE"]],
    "-lineinfo": [[*ONE, "-lineinfo", "-c", "SOURCE"]],
    "-dc, -dlink": [[*ONE, "-dc", "SOURCE"], LINK],
    "-dlto -dc, -dlink": [[*ONE, "-dlto", "-dc", "SOURCE"], [*LINK, "-dlto"]],
    "-ptx": [[*ONE, "-ptx", "SOURCE"]],
    "-std=c++20": [["-O3", "-std=c++20", "-arch=sm_90", "-c", "SOURCE"]],
    "6 architectures": [[*ONE[:2], *MANY, "-c", "SOURCE"]],
}


def cost_of(launcher: Sequence[str], commands: list[list[str]], source: Path, folder: Path) -> float:
    """The first command's output stays as `0.o`."""
    files = {"SOURCE": str(source), "OBJECT": "0.o"}
    total = 0.0
    for number, words in enumerate(commands):
        command = [*launcher, *(files.get(word, word) for word in words), "--no-compress", "-o", f"{number}.o"]
        cost = measure(command, folder, {"CUKILN_CACHE_DIR": str(folder / "cache")})
        if not cost.succeeded:
            raise RuntimeError(f"{command} failed:\n{cost.messages}")
        total += cost.cpu
    return total


def cell(commands: list[list[str]], source: Path, runs: int) -> str:
    theirs, ours = [], []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            theirs.append(cost_of(["nvcc"], commands, source, Path(first)))
            ours.append(cost_of([str(CUKILN), "nvcc"], commands, source, Path(second)))
            compared = subprocess.run([CUKILN, "compare", f"{first}/0.o", f"{second}/0.o"], capture_output=True)
    return f"{min(theirs) / min(ours):.2f}x of {min(theirs):.1f} s{' DIFFERENT' if compared.returncode else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus = [ROOT / "bench" / "corpus" / f"{name}.cu" for name in ("plain", "half", "stl", "thrust")]
    parser.add_argument("sources", nargs="*", type=Path, default=corpus)
    parser.add_argument("--ccbin", action="append", default=[], help="one more row, with this host compiler")
    parser.add_argument("--only", action="append", metavar="MODE")
    parser.add_argument("--runs", type=int, default=3, help="the best counts")
    options = parser.parse_args()
    modes = MODES | {f"-ccbin {Path(path).name}": [[*ONE, "-ccbin", path, "-c", "SOURCE"]] for path in options.ccbin}
    print("| | " + " | ".join(f"`{source.name}`" for source in options.sources) + " |")
    print("|---" * (len(options.sources) + 1) + "|")
    for name, commands in modes.items():
        if not options.only or name in options.only:
            try:
                cells = [cell(commands, source.resolve(), options.runs) for source in options.sources]
            except RuntimeError as error:
                print(error, file=sys.stderr)
                continue
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
