#!/usr/bin/env python3
"""Time a clean build, and rebuilds after each kind of edit, with nvcc, ccache, sccache and cukiln.

The project is copied first, and only the copy is edited.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from common import CUKILN, Compile, Cost, load, measure

KERNEL_START = re.compile(r"^[^/#\n]*\b__global__\b[^;{]*\{", re.MULTILINE)
HOST_START = re.compile(r"^(?:extern \"C\" |static )?(?:int|void) \w+\([^;{)]*\)\s*\{", re.MULTILINE)
GUARD_END = re.compile(r"(?=^#endif[^\n]*\s*\Z)|\Z", re.MULTILINE)


@dataclass(frozen=True)
class Tool:
    name: str
    launcher: list[str]
    environment: dict[str, str]

    def build(self, entry: Compile, output: Path) -> Cost:
        output.unlink(missing_ok=True)
        return measure([*self.launcher, *entry.writing(output)], entry.folder, self.environment)


def find_tools(scratch: Path, cukiln: Path) -> list[Tool]:
    tools = [Tool("nvcc", [], {})]
    for name, environment in {
        "ccache": {"CCACHE_DIR": f"{scratch}/ccache"},
        "sccache": {"SCCACHE_DIR": f"{scratch}/sccache", "SCCACHE_SERVER_UDS": f"{scratch}/sccache.socket"},
    }.items():
        if shutil.which(name):
            print(subprocess.check_output([name, "--version"], text=True).splitlines()[0])
            tools.append(Tool(name, [name], environment))
    return [*tools, Tool("cukiln", [str(cukiln)], {"CUKILN_CACHE_DIR": f"{scratch}/cukiln"})]


def insert(path: Path, place: re.Pattern[str], text: str) -> bool:
    old = path.read_text(encoding="latin-1")
    if match := place.search(old):
        path.write_text(old[: match.end()] + text + old[match.end() :], encoding="latin-1")
    return match is not None


def project_files(entry: Compile, root: Path) -> list[Path]:
    """The source, then the project's headers in the order in which it includes them."""
    command = ["-MM" if word == "-c" else word for word in entry.arguments]
    rule = subprocess.check_output(command, cwd=entry.folder, text=True, stderr=subprocess.DEVNULL)
    paths = ((entry.folder / word).resolve() for word in rule.partition(" : ")[2].split() if word != "\\")
    return [path for path in paths if path.is_relative_to(root)]


def edits_of(files: list[Path], number: int) -> dict[str, Callable[[], bool]]:
    """Each edit says whether it found its place. They add up, as a person's do."""
    return {
        "no change": lambda: True,
        "kernel edit": lambda: any(insert(path, KERNEL_START, f" if (clock() == {number}) return;") for path in files),
        "host edit": lambda: insert(files[0], HOST_START, f" {{ static volatile int edit; edit = edit + {number}; }}"),
        "header edit": lambda: (
            len(files) > 1
            and insert(files[1], GUARD_END, f"\ninline int unrelated_{number}(int x) {{ return x + 1; }}\n")
        ),
        "new line in kernel": lambda: any(
            insert(path, KERNEL_START, f"\nif (clock() == {number + 1}) return;") for path in files
        ),
    }


Results = dict[str, list[dict[str, Cost]]]


def run(entries: list[Compile], tools: list[Tool], root: Path, output: Path, edit_every: int) -> Results:
    results: Results = defaultdict(list)

    def build(scenario: str, entry: Compile) -> bool:
        costs = {tool.name: tool.build(entry, output) for tool in tools}
        if costs["nvcc"].succeeded and not costs["cukiln"].succeeded:
            sys.exit(f"rebuild: cukiln failed on {entry.source}:\n{costs['cukiln'].messages}")
        if costs["nvcc"].succeeded:
            results[scenario].append({name: cost for name, cost in costs.items() if cost.succeeded})
        times = "".join(f"{cost.wall:9.3f}" if cost.succeeded else "   failed" for cost in costs.values())
        print(f"{entry.source.name[:39]:<40}{scenario:<20}{times}", flush=True)
        return costs["nvcc"].succeeded

    built = [entry for entry in entries if build("clean", entry)]
    for number, entry in enumerate(built[::edit_every], start=1):
        files = project_files(entry, root)
        originals = {path: (path.read_bytes(), path.stat()) for path in files}
        for scenario, edit in edits_of(files, 2 * number).items():
            if edit():
                time.sleep(0.05)
                build(scenario, entry)
        for path, (content, stat) in originals.items():
            if path.read_bytes() != content:
                path.write_bytes(content)
                os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    return results


def summarise(results: Results, tools: list[Tool]) -> None:
    print(
        f"\n{'geometric means, wall s':<26}{'files':>6}"
        + "".join(f"{tool.name:>9}" for tool in tools)
        + "  against the best peer"
    )
    for scenario, rows in results.items():
        walls = {tool.name: [row[tool.name].wall for row in rows if tool.name in row] for tool in tools}
        means = "".join(f"{geometric_mean(times):9.3f}" if times else "   failed" for times in walls.values())
        ratios = [min(cost.wall for name, cost in row.items() if name != "cukiln") / row["cukiln"].wall for row in rows]
        print(f"{scenario:<26}{len(rows):>6}{means}  {geometric_mean(ratios):.1f}x sooner")
    ratio = geometric_mean(row["nvcc"].cpu / row["cukiln"].cpu for row in results["clean"])
    print(f"clean build: {ratio:.2f}x less CPU than nvcc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the sources and the build folders")
    parser.add_argument("projects", nargs="+", type=Path, help="compile_commands.json files, or folders of .cu files")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="build every Nth file")
    parser.add_argument("--edit-every", type=int, default=1, metavar="N", help="edit every Nth of those")
    parser.add_argument("--cukiln", type=Path, default=CUKILN)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        root = shutil.copytree(
            options.root, scratch / "project", symlinks=True, ignore=shutil.ignore_patterns(".git", "*.o")
        )

        def moved(text: object) -> str:
            return str(text).replace(str(options.root.resolve()), str(root))

        entries = [
            Compile(Path(moved(entry.folder)), Path(moved(entry.source)), tuple(map(moved, entry.arguments)))
            for project in options.projects
            for entry in load(project)
        ][:: options.every]
        if not entries or not all(entry.source.is_relative_to(root) for entry in entries):
            sys.exit(f"rebuild: {options.root} must hold all of the project's .cu files, and there must be one")
        tools = find_tools(scratch, options.cukiln.resolve())
        servers = [{**os.environ, **tool.environment} for tool in tools if tool.name == "sccache"]
        for environment in servers:
            subprocess.run(["sccache", "--start-server"], env=environment, capture_output=True, check=True)
        try:
            time.sleep(2)  # ccache does not trust files that are newer than this.
            summarise(run(entries, tools, root, scratch / "output.o", options.edit_every), tools)
        finally:
            for environment in servers:
                subprocess.run(["sccache", "--stop-server"], env=environment, capture_output=True, check=False)


if __name__ == "__main__":
    main()
