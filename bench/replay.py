#!/usr/bin/env python3
"""Compile each CUDA file of a project with nvcc and with cukiln, one at a time and with nothing cached."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from common import CUKILN, ROOT, Compile, Cost, load, measure


@dataclass(frozen=True)
class Row:
    name: str
    nvcc: Cost
    cukiln: Cost
    faults: list[str]


def replay(entry: Compile, cukiln: Path, checker: str | None) -> Row | None:
    """Return None if nvcc itself cannot compile the file."""
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours, trace = (Path(folder, name) for name in ("nvcc.o", "cukiln.o", "trace.json"))
        nvcc = measure([*entry.writing(theirs), "--no-compress"], entry.folder)
        if not nvcc.succeeded:
            return None
        command = [str(cukiln), *entry.writing(ours), "--no-compress", f"--cukiln-trace={trace}"]
        cost = measure(command, entry.folder, {"CUKILN_CACHE_DIR": f"{folder}/cache"})
        if not cost.succeeded:
            return Row(entry.source.name, nvcc, cost, ["failed"])
        checkers = [[str(cukiln), "compare"]] + ([[sys.executable, checker]] if checker else [])
        faults = {
            "different": any(
                subprocess.run([*check, theirs, ours], capture_output=True).returncode == 1 for check in checkers
            ),
            "retried": not trace.exists() or "unsliced retry" in trace.read_text(),
            "other messages": nvcc.messages != cost.messages,
        }
        return Row(entry.source.name, nvcc, cost, [name for name, found in faults.items() if found])


def summarise(rows: list[Row], skipped: int) -> None:
    print(f"\n{len(rows)} files; {skipped} more that nvcc cannot compile")
    for label, ratios in {
        "CPU": [row.nvcc.cpu / row.cukiln.cpu for row in rows],
        "wall time": [row.nvcc.wall / row.cukiln.wall for row in rows],
        "peak memory": [row.nvcc.peak_megabytes / row.cukiln.peak_megabytes for row in rows],
    }.items():
        print(f"{label}: {geometric_mean(ratios):.2f}x less (geometric mean), {min(ratios):.2f}x to {max(ratios):.2f}x")
    for fault in ("failed", "different", "retried", "other messages"):
        print(f"{fault}: {sum(fault in row.faults for row in rows)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "projects",
        nargs="*",
        type=Path,
        default=[ROOT / "bench" / "corpus"],
        help="compile_commands.json files, or folders of .cu files",
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--cukiln", type=Path, default=CUKILN)
    parser.add_argument(
        "--checker", help="a Python script that also compares the two objects, and exits 1 if they differ"
    )
    options = parser.parse_args()
    entries = [entry for project in options.projects for entry in load(project)][:: options.every]

    print(f"{'':<44}{'CPU s':^16}{'wall s':^16}{'peak MB':^16}\n{'file':<44}" + f"{'nvcc':>8}{'cukiln':>8}" * 3)
    rows = []
    for entry in entries:
        if row := replay(entry, options.cukiln.resolve(), options.checker):
            rows.append(row)
            print(
                f"{row.name[:43]:<44}{row.nvcc.cpu:8.2f}{row.cukiln.cpu:8.2f}{row.nvcc.wall:8.2f}{row.cukiln.wall:8.2f}"
                f"{row.nvcc.peak_megabytes:8.0f}{row.cukiln.peak_megabytes:8.0f}  {', '.join(row.faults) or 'same'}",
                flush=True,
            )
    if not rows:
        print("replay: found no .cu file that nvcc compiles", file=sys.stderr)
        return 2
    summarise(rows, len(entries) - len(rows))
    return int(any({"failed", "different"} & set(row.faults) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
