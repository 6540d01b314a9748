"""cukiln's own preprocessor gives GCC's bytes, or leaves the job to GCC."""

import os
import shlex
import shutil

import pytest
import random_macros
from conftest import BIN, HELLO, NEW_GCC, OLD_GCC, ROOT

COMPILERS = [OLD_GCC, NEW_GCC]
each_gcc = pytest.mark.parametrize("compiler", COMPILERS, ids=["old gcc", "gcc 16"])


def verdicts(project, command, *files):
    """For each file "same", "left", or "replayed" if it is the same with a recording. Fails if the two differ."""
    lines = project.run(BIN / "preprocess-both", *command, "--", *files).stdout.splitlines()
    assert len(lines) == len(files)
    return ["replayed" if line.endswith("% recorded") else line.split()[0] for line in lines]


@each_gcc
@pytest.mark.parametrize("standard", ["c++14", "gnu++20"])
def test_random_macros(project, compiler, standard):
    count = int(os.environ.get("CUKILN_RANDOM_MACROS", "200"))
    files = [random_macros.write_files(seed, project.folder) for seed in range(count)]
    found = verdicts(project, [compiler, f"-std={standard}", "-Wall", "-Wextra", "-DGIVEN=4"], *files, *files)
    assert found.count("same") > count / 2 and found.count("replayed") > count / 2


def passes_of_nvcc(project, *options):
    """The preprocessor's options for each pass of a compile."""
    plan = project.nvcc("-c", ROOT / "bench/corpus/plain.cu", "-allow-unsupported-compiler", *options, "--dryrun")
    lines = [line for line in plan.stderr.splitlines() if " -E " in line]
    assert len(lines) == 2
    return [[word for word in shlex.split(line)[2:-3] if word != "-E"] for line in lines]


@each_gcc
@pytest.mark.parametrize("options", [["-std=c++17"], ["-std=c++20", "-g", "-O3", "-Xcompiler=-Wall,-Wextra"]])
def test_real_headers(project, compiler, options):
    sources = [ROOT / "bench/corpus" / f"{name}.cu" for name in ("half", "stl", "thrust")]
    for number, words in enumerate(passes_of_nvcc(project, *options)):
        assert (
            verdicts(project, [compiler, *words, *["-dI"] * number], *sources, *sources[1:])
            == ["same"] + ["replayed"] * 4
        )


@each_gcc
def test_search_guards_and_once(project, compiler):
    guard = "/* c */\n#if !defined(G)\n#define G\nint guarded;\n#endif\n"
    files = {
        "user/same.h": '#include_next <same.h>\n#if __has_include_next(<same.h>) && !__has_include("no.h")\n__FILE__\n#endif',
        "system/same.h": '#include "../system/beside.h"\n#define FROM_SYSTEM 1 + ID(2)\n',
        "system/beside.h": "__FILE__\n",
        "user/guard.h": guard,
        "user/leaky.h": guard.replace("G", "L") + "int after;\n",
        "user/once.h": "#pragma once\nint once;\n",
        "user/linux/x.h": "int x;\n",
        "é and space.h": b'\xef\xbb\xbf#define ID(x) x \\\r\n  x\r\nR"(a\r\nb)" "c\\\r\nd"\r\nend',
        "forced.h": "#define NAME(x) <x.h>\n",
    }
    for name, text in files.items():
        project.write(name, text)
    shutil.copy2(project / "user/once.h", project / "copy.h")
    (project / "guard.h").mkdir()
    names = ["<same.h>", '"é and space.h"', "<linux/x.h>", '"copy.h"', "<once.h>", '"user/guard.h"', "NAME(guard)"]
    names += ['"guard.h"', "<leaky.h>", f'"{project.folder}/user/guard.h"']
    project.write("a.cc", "".join(f"#include {name}\n" for name in names * 2) + "FROM_SYSTEM\n")
    for more in (["-Iuser"], ["-dI", "-I", "user/", "-Isystem", "-Imissing"]):
        assert verdicts(project, [compiler, *more, "-isystem", "system", "-include", "forced.h"], "a.cc") == ["same"]


@each_gcc
def test_pragmas_in_forced_headers(project, compiler):
    project.write("once.h", "#pragma once\nint once;\n")
    project.write("system.h", '// c\n#pragma GCC system_header\n#define ONE 1\nint system;\n#include "beside.h"\n')
    project.write("beside.h", "int beside;\n")
    project.write("a.cc", '#include "once.h"\nint a = ONE;\n')
    forced = ["-include", "once.h", "-include", "system.h", "-include", "once.h"]
    assert verdicts(project, [compiler, *forced], "a.cc") == ["same"]


def test_real_headers_behind_the_overlay_for_a_new_host(project):
    overlay = ["-std=c++17", "-include", ROOT / "overlay/nvidia/new_host.h"]
    sources = [ROOT / "bench/corpus" / f"{name}.cu" for name in ("stl", "thrust")]
    assert verdicts(project, [NEW_GCC, *overlay, *passes_of_nvcc(project)[0]], *sources) == ["same", "replayed"]


LEFT_TO_GCC = [
    "#warning w",
    "#error e",
    "#include <absent.h>",
    "#define A 1\n#define A 2",
    "#if 1\n#endif text",
    "#if 1",
    "#if 1 / 0\n#endif",
    "#if -1 < 0u\n#endif",
    "#if UNDEFINED\n#endif",
    "#define D defined(X)\n#if D\n#endif",
    "#if 0\ndon't\n#endif",
    "/* a /* b */",
    "// a \\\nb",
    "a\\\nb",
    "a \\ \nb",
    "??=define X",
    "%:define X",
    "int é;",
    "// \u202e",
    "// \u200f",
    "a\0b",
    "#pragma once",
    "#pragma GCC poison p\np",
    '#pragma message("m")',
    '#line 7 "other"',
    "#define F(x) x\nF(1, 2)",
    "#define F(x) x\nF(1",
    "#define P(a, b) a##b\nP(+, -)",
    '#define S "s"\n"a"S',
    "__TIME__",
    "__VA_ARGS__",
    "#include __FILE__",
    "#define F(x) x\n" + "F(" * 300 + ")" * 300,
    "#if " + "(" * 5000 + "1" + ")" * 5000 + "\n#endif",
    "#define A0\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60)) + "A60",
]


def test_whatever_gcc_may_speak_of_is_left_to_it(project):
    files = [project.write(f"{n}.cc", text + "\n").name for n, text in enumerate(LEFT_TO_GCC)]
    assert verdicts(project, ["gcc", "-Wall", "-Wextra", "-Wundef"], *files) == ["left"] * len(files)


@pytest.mark.parametrize("option", ["-Wpedantic", "-Wunused-macros", "-iquote.", "-ffile-prefix-map=a=b", "-trigraphs"])
def test_options_that_are_left_to_gcc(project, option):
    project.write("a.cc", "int a;\n")
    assert verdicts(project, ["gcc"], "a.cc") == ["same"]
    assert verdicts(project, ["gcc", option], "a.cc") == ["left"]
    wrapper = project.write("wrapper", f'#!/bin/sh\nexec gcc {option} "$@"\n', executable=True)
    assert verdicts(project, [wrapper], "a.cc") == ["left"]


def test_a_warning_that_gcc_renames_is_no_obstacle(project):
    project.write("a.cc", "int a;\n")
    assert verdicts(project, ["gcc", "-Wmissing-noreturn", "-W", "-Wpedantic", "-Wno-pedantic"], "a.cc") == ["same"]


def test_a_compile_says_when_and_why_gcc_preprocesses(project):
    project.write("a.cu", HELLO)
    assert "by GCC" not in project.cukiln("-c", "a.cu", "--cukiln-times").stderr
    project.write("a.cu", "#warning mind this\n" + HELLO)
    assert "by GCC, because of #warning" in project.cukiln("-c", "a.cu", "--cukiln-times").stderr
    assert project.cukiln("-c", "a.cu").stderr == project.nvcc("-c", "a.cu").stderr != ""
