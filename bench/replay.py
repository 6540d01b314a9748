#!/usr/bin/env python3
"""Compile each CUDA file of a project with nvcc and with cukiln, one at a time, from an empty cache."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean

from common import CUKILN, ROOT, Compile, Cost, load, measure

TIME = re.compile(r"Compile time = [\d.]+")  # From ptxas -v.
STAGES = ("cicc", "ptxas", "host compile", "cudafe++", "check", "messages")


@dataclass(frozen=True)
class Row:
    name: str
    nvcc: Cost
    cukiln: Cost
    faults: list[str]
    stages: dict[str, float]
    """CPU seconds of the programs that cukiln ran."""

    def __str__(self) -> str:
        theirs, ours = self.nvcc, self.cukiln
        return (
            f"{self.name[:43]:<44}{theirs.cpu:8.2f}{ours.cpu:8.2f}{theirs.wall:8.2f}{ours.wall:8.2f}"
            f"{theirs.peak_megabytes:8.0f}{ours.peak_megabytes:8.0f}  {', '.join(self.faults) or 'same'}"
        )


def stages_in(trace: Path) -> dict[str, float]:
    events = json.loads(trace.read_text())["traceEvents"] if trace.exists() else []
    return {
        stage: sum(event["args"]["cpu_seconds"] for event in events if f": {stage}" in event["name"])
        for stage in STAGES
    }


def replay(entry: Compile, cukiln: Path, cache: str, checker: str | None) -> Row | None:
    """Return None if nvcc itself cannot compile the file."""
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours, trace = (Path(folder, name) for name in ("nvcc.o", "cukiln.o", "trace.json"))
        nvcc = measure([*entry.writing(theirs), "--no-compress"], entry.folder)
        if not nvcc.succeeded:
            return None
        command = [str(cukiln), *entry.writing(ours), "--no-compress", f"--cukiln-trace={trace}"]
        cost = measure(command, entry.folder, {"CUKILN_CACHE_DIR": cache})
        if not cost.succeeded:
            return Row(entry.source.name, nvcc, cost, ["failed"], stages_in(trace))
        checkers = [[str(cukiln), "compare"]] + ([[sys.executable, checker]] if checker else [])
        faults = {
            "different": any(
                subprocess.run([*check, theirs, ours], capture_output=True).returncode == 1 for check in checkers
            ),
            "retried": not trace.exists() or "unsliced retry" in trace.read_text(),
            "other messages": TIME.sub("", nvcc.messages) != TIME.sub("", cost.messages),
        }
        return Row(entry.source.name, nvcc, cost, [name for name, found in faults.items() if found], stages_in(trace))


def summarise(rows: list[Row], skipped: int) -> None:
    print(f"\n{len(rows)} files; {skipped} more that nvcc cannot compile")
    for label, ratios in {
        "CPU": [row.nvcc.cpu / row.cukiln.cpu for row in rows],
        "wall time": [row.nvcc.wall / row.cukiln.wall for row in rows],
        "peak memory": [row.nvcc.peak_megabytes / row.cukiln.peak_megabytes for row in rows],
    }.items():
        print(f"{label}: {geometric_mean(ratios):.2f}x less (geometric mean), {min(ratios):.2f}x to {max(ratios):.2f}x")
    total = sum(row.nvcc.cpu for row in rows)
    print(f"CPU in all: {total / sum(row.cukiln.cpu for row in rows):.2f}x less than nvcc's {total:.0f} s")
    floor = geometric_mean(row.nvcc.cpu / max(row.stages["cicc"] + row.stages["ptxas"], 0.01) for row in rows)
    print(f"if only cicc and ptxas took time: {floor:.2f}x less (geometric mean)")
    shares = {stage: mean(row.stages[stage] / row.cukiln.cpu for row in rows) for stage in STAGES}
    shares["the rest"] = 1 - sum(shares.values())
    print("mean share of cukiln's CPU:", ", ".join(f"{stage} {share:.0%}" for stage, share in shares.items()))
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
    with tempfile.TemporaryDirectory() as cache:
        for entry in entries:
            if row := replay(entry, options.cukiln.resolve(), cache, options.checker):
                rows.append(row)
                print(row, flush=True)
    if not rows:
        print("replay: found no .cu file that nvcc compiles", file=sys.stderr)
        return 2
    summarise(rows, len(entries) - len(rows))
    return int(any({"failed", "different"} & set(row.faults) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
