#!/usr/bin/env python3
"""Times a second checkout against a shared cache, beside nvcc and sccache, and measures what workers take on.

usage: team.py COMPILE_COMMANDS_OR_FOLDER ROOT SERVER WORKERS [EVERY]

ROOT is the project's folder, which is copied twice. SERVER is the address of an empty WebDAV server, and WORKERS is as
for CUKILN_WORKERS. EVERY takes only each so-manieth file. Files that nvcc cannot compile are left out.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from common import CUKILN, Compile, load, measure


def moved(compiles: list[Compile], root: Path, to: Path) -> list[Compile]:
    """The sources are named relative to the folder, as Make and Meson do."""
    shutil.copytree(root, to, ignore=shutil.ignore_patterns(".git"))
    return [
        Compile(to, to / c.source.relative_to(root), tuple(w.replace(f"{root}/", "") for w in c.arguments))
        for c in compiles
    ]


def build(compiles: list[Compile], launcher: list[str], environment: Mapping[str, str]) -> tuple[float, str]:
    """Returns the seconds and the messages."""
    costs = [measure([*launcher, *c.writing(Path(f"{n}.o"))], c.folder, environment) for n, c in enumerate(compiles)]
    assert all(cost.succeeded for cost in costs), next(cost.messages for cost in costs if not cost.succeeded)
    return sum(cost.wall for cost in costs), "".join(cost.messages for cost in costs)


def objects_of(compiles: list[Compile]) -> list[bytes]:
    return [(c.folder / f"{n}.o").read_bytes() for n, c in enumerate(compiles)]


def shared_cache(first: list[Compile], second: list[Compile], server: str, scratch: Path) -> None:
    nvcc, _ = build(second, [], {})
    print(f"{len(first)} files; nvcc takes {nvcc:.2f} s")
    for name, compiles in (("first", first), ("second", second)):
        variables = {"CUKILN_CACHE_DIR": str(scratch / f"{name}-cache"), "CUKILN_REMOTE_CACHE": f"{server}/cukiln"}
        seconds, _ = build(compiles, [str(CUKILN)], variables)
        print(f"cukiln, {name} checkout: {seconds:.2f} s, {nvcc / seconds:.1f}x")
    assert objects_of(first) == objects_of(second)
    variables = {"SCCACHE_WEBDAV_ENDPOINT": f"{server}/sccache"}
    for name, compiles in (("first checkout", first), ("first again", first), ("second checkout", second)):
        seconds, _ = build(compiles, ["sccache"], variables)
        print(f"sccache, {name}: {seconds:.2f} s, {nvcc / seconds:.1f}x")
    subprocess.run(["sccache", "--stop-server"], check=True, capture_output=True)


def workers(compiles: list[Compile], hosts: str, scratch: Path) -> None:
    unsliced = []
    for c in compiles:
        preprocess = [word for word in c.arguments if word != "-c"]
        unsliced.append(len(subprocess.check_output([*preprocess, "-E"], cwd=c.folder)))
    variables = {"CUKILN_CACHE_DIR": str(scratch / "client"), "CUKILN_WORKERS": hosts, "CUKILN_FLAGS": "--cukiln-times"}
    costs = [measure([str(CUKILN), *c.writing(Path("w.o"))], c.folder, variables) for c in compiles]
    jobs = [
        (int(sent), int(ms)) for cost in costs for sent, ms in re.findall(r"(\d+) KB sent, (\d+) ms", cost.messages)
    ]
    here, there = sum(cost.cpu for cost in costs), sum(ms for _, ms in jobs) / 1e3
    figures = {
        "jobs": len(jobs),
        "mean KB sent": round(statistics.mean(sent for sent, _ in jobs)),
        "mean KB of one unsliced pass": round(statistics.mean(unsliced) / 1e3),
        "CPU seconds here": round(here, 1),
        "CPU seconds on workers": round(there, 1),
        "share left here": round(here / (here + there), 2),
    }
    print(json.dumps(figures))


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    compiles, root = load(Path(sys.argv[1]))[:: int((sys.argv[5:] or ["1"])[0])], Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        compiles = [c for c in compiles if measure(c.writing(scratch / "tried.o"), c.folder).succeeded]
        first, second = (moved(compiles, root, scratch / name) for name in ("first", "second"))
        if sys.argv[3]:
            shared_cache(first, second, sys.argv[3], scratch)
        workers(first, sys.argv[4], scratch)


if __name__ == "__main__":
    main()
