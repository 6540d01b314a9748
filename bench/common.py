"""What the benchmarks share: reading a project's compile commands, and timing one."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CUKILN = ROOT / "build" / "bin" / "cukiln"


@dataclass(frozen=True)
class Compile:
    folder: Path
    source: Path
    arguments: tuple[str, ...]
    """nvcc and its options, without those that place or compress the outputs."""

    def writing(self, output: Path) -> list[str]:
        return [*self.arguments, "-o", str(output)]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_megabytes: float
    """Of the largest single process."""
    succeeded: bool
    messages: str


def without_outputs(arguments: Sequence[str]) -> tuple[str, ...]:
    kept = []
    words = iter(arguments)
    for word in words:
        if word in ("-o", "-MF", "-MT"):
            next(words)
        elif word not in ("-MD", "-MMD", "-MP") and "-compress-mode=" not in word:
            kept.append(word)
    return tuple(kept)


def load(path: Path) -> list[Compile]:
    """Read the CUDA entries of a compile_commands.json, or make one for each .cu file in a folder."""
    path = path.resolve()
    if path.is_dir():
        options = ("nvcc", "-O3", "-std=c++17", "-arch=sm_90", "-c")
        return [Compile(path, source, (*options, str(source))) for source in sorted(path.glob("*.cu"))]
    compiles = []
    for entry in json.loads(path.read_text(encoding="utf-8-sig")):
        folder = Path(entry["directory"])
        arguments = entry.get("arguments") or shlex.split(entry["command"])
        if Path(arguments[0]).name == "nvcc" and entry["file"].endswith(".cu"):
            compiles.append(Compile(folder, folder / entry["file"], without_outputs(arguments)))
    return compiles


def measure(command: Sequence[str], folder: Path, environment: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **(environment or {})}, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        messages = log.read().decode(errors="replace")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, status == 0, messages)
