"""Seeded random edits, builds side by side, and kills. CUKILN_EDITS and CUKILN_KILLS ask for longer runs."""

import os
import random
import re
import shutil
import time

import pytest
from conftest import DROP_IN, HELLO
from random_program import generate

EDITS = int(os.environ.get("CUKILN_EDITS", "48"))
KILLS = int(os.environ.get("CUKILN_KILLS", "40"))
OPTIONS = [["-O2"], ["-lineinfo"], ["-g", "-O1"], ["-rdc=true"]]


def edited(text, rng, number):
    lines = text.splitlines()
    place = rng.choice([n for n, line in enumerate(lines) if line.startswith(("namespace", "__global__", "int main"))])
    kind = rng.choice(["constant", "constant", "callee", "insert", "insert", "undo"])
    if kind == "insert":
        addition = [
            "// comment",
            "",
            "inline int added{}() {{ return 1; }}",
            "struct Added{} {{ int n; }};",
            "__device__ int added{} = 1;",
            "int added{}() {{ return 2; }}",
        ]
        lines.insert(place, rng.choice(addition).format(number))
    elif kind == "undo":
        lines = [line for line in lines if "dded" not in line or rng.random() < 0.5]
    else:
        pattern, new = (
            (r"(?<=\()\d+(?=[ )])", str(rng.randrange(1, 99)))
            if kind == "constant"
            else (r" \+ [\w:]+probe\d+\(\)", " ")
        )
        if matches := list(re.finditer(pattern, text)):
            match = rng.choice(matches)
            return text[: match.start()] + new + text[match.end() :]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(max(EDITS // 20, 1)))
def test_random_edits(project, seed):
    rng = random.Random(seed)
    files = dict(zip(["library/generated.h", "a.cu"], generate(1000 + seed, count=30), strict=True))
    options = ["-c", "a.cu", "-Ilibrary", "--no-compress", *OPTIONS[seed % len(OPTIONS)]]
    for name, text in files.items():
        project.write(name, text)
    for number in range(20):
        name = rng.choice(list(files))
        files[name] = edited(files[name], rng, number)
        project.write(name, files[name])
        project.build(*options)
        project.build(*options, "-o", "uncached.o", "--cukiln-no-cache")
        assert project.read("a.o") == project.read("uncached.o"), f"edit {number}"
        if number % 5 == 4:
            project.nvcc(*options, "-o", "nvcc.o")
            project.assert_same("nvcc.o", "a.o")


def expected_objects(project, count):
    project.write("a.cu", HELLO.replace("7", "VALUE"))
    for n in range(count):
        project.build("-c", "a.cu", f"-DVALUE={n}", "-o", f"expected{n}.o", "--cukiln-no-cache")
    return [project.read(f"expected{n}.o") for n in range(count)]


@pytest.mark.parametrize("limit", ["5G", "200K"])
def test_32_builds_on_one_cache(project, limit):
    expected = expected_objects(project, 4)
    for _ in range(2):
        builds = [
            project.start(DROP_IN, "-c", "a.cu", f"-DVALUE={n % 4}", "-o", f"{n}.o", env={"CUKILN_CACHE_SIZE": limit})
            for n in range(32)
        ]
        for n, build in enumerate(builds):
            assert (*build.communicate(), build.returncode) == ("", "", 0)
            assert project.read(f"{n}.o") == expected[n % 4]


def test_kills_at_random_moments(project, tmp_path):
    expected = expected_objects(project, 4)
    rng = random.Random(1)
    start = time.monotonic()
    project.build("-c", "a.cu", "-DVALUE=0")
    longest = time.monotonic() - start
    abandoned = tmp_path / "abandoned"  # SIGKILL gives no chance to clean up.
    abandoned.mkdir()
    for _ in range(KILLS):
        if rng.random() < 0.5:
            shutil.rmtree(project.cache)
        n, before = rng.randrange(4), project.read("a.o")
        build = project.start(DROP_IN, "-c", "a.cu", f"-DVALUE={n}", env={"TMPDIR": str(abandoned)})
        time.sleep(longest * rng.random() ** 2)
        build.kill()
        build.communicate()
        assert project.read("a.o") in (before, expected[n])
        project.build("-c", "a.cu", f"-DVALUE={n}")
        assert project.read("a.o") == expected[n]


def test_a_full_disk_keeps_the_earlier_output(project):
    project.write("a.cu", HELLO)
    (project / "out").mkdir()
    mount = "mount -t tmpfs -o size=8k none out"
    if project.run("unshare", "--mount", "--map-root-user", "sh", "-c", mount, check=False).returncode != 0:
        pytest.skip("cannot mount a small file system here")
    script = f'{mount} && echo earlier > out/a.o && ! "$@" && ! "$@" && cat out/a.o && ls -A out'
    result = project.run(
        "unshare", "--mount", "--map-root-user", "sh", "-c", script, "sh", DROP_IN, "-c", "a.cu", "-o", "out/a.o"
    )
    assert result.stdout == "earlier\na.o\n"
    assert result.stderr.count("No space left on device") == 2
