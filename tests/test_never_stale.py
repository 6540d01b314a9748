"""Whatever changes between two builds, the second gives what a fresh build would."""

import os
import shutil
import subprocess
import time

import pytest
from conftest import CUKILN


def printing(expression, before=""):
    return f'#include <cstdio>\n{before}\nint main() {{ printf("%d", int({expression})); }}\n'


def result(project, *options, link=(), **settings):
    """Build three times, so that whatever can be cached is."""
    for _ in range(3):
        project.cukiln("-c", "a.cu", *options, **settings)
    return project.output_of("a.o", *link)


@pytest.mark.parametrize(
    ("include", "new_header"),
    [
        ("<value.h>", "first/value.h"),
        ('"value.h"', "value.h"),
        ("<value.h>", "missing/value.h"),
        ("<sub/other.h>", "first/sub/other.h"),
    ],
)
def test_a_new_header_shadows_an_old_one(project, include, new_header):
    project.write("first/unrelated.h", "")
    project.write("second/value.h", "#define VALUE 1\n")
    project.write("second/sub/other.h", "#define VALUE 1\n")
    project.write("a.cu", printing("VALUE", f"#include {include}"))
    options = ["-Imissing", "-Ifirst", "-Isecond"]
    assert result(project, *options) == "1"
    project.write(new_header, "#define VALUE 2\n")
    assert result(project, *options) == "2"
    (project / new_header).unlink()
    assert result(project, *options) == "1"


def test_a_new_header_shadows_one_that_its_guard_skipped(project):
    project.write("library/value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n")
    project.write("sub/user.h", '#include "value.h"\n')
    project.write("a.cu", printing("VALUE", '#include <value.h>\n#include "sub/user.h"'))
    assert result(project, "-Ilibrary") == "1"
    project.write("sub/value.h", "#undef VALUE\n#define VALUE 2\n")
    assert result(project, "-Ilibrary") == "2"


@pytest.mark.parametrize("compiler", ["gcc", "clang++"])
def test_a_new_header_shadows_one_in_the_preamble(project, compiler):
    project.environment["NVCC_APPEND_FLAGS"] = f"-ccbin {compiler}"
    for n in (1, 2, 3):
        project.write("a.cu", printing("VALUE", f"#ifndef VALUE\n#define VALUE {n}\n#endif"))
        assert result(project, "-I.") == str(n)
    project.write("ctype.h", "#include_next <ctype.h>\n#undef VALUE\n#define VALUE 4\n")
    assert result(project, "-I.") == "4"


@pytest.mark.parametrize(
    "question",
    [
        "#if __has_include(<extra.h>)",
        '#if defined(NOTHING) || \\\n __has_include("extra.h")',
        "#define HAS(name) __has_include(name)\n#if HAS(<extra.h>)",
        "#define NAME <extra.h>\n#if __has_include(NAME)",
        "#define TEXT(x) #x\n#define HAS(x) __has_include(TEXT(x.h))\n#if HAS(extra)",
    ],
)
def test_has_include(project, question):
    project.write("a.cu", printing("VALUE", f"{question}\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"))
    assert result(project, "-I.") == "1"
    project.write("extra.h", "")
    assert result(project, "-I.") == "2"


@pytest.mark.parametrize("macro", ["__TIME__", "GLUE(__TI, ME__)"])
def test_the_clock(project, macro):
    project.write("a.cu", f"#include <cstdio>\n#define GLUE(a, b) a##b\nint main() {{ puts({macro}); }}\n")
    before = result(project)
    time.sleep(1.1)
    assert result(project) != before


def test_the_date(project):
    project.write("a.cu", "#include <cstdio>\nint main() { puts(__DATE__); }\n")
    assert result(project, env={"TZ": "WEST+12"}) != result(project, env={"TZ": "EAST-12"})


def test_incbin(project):
    project.write(
        "a.cu",
        printing(
            "data",
            r'asm(".section .rodata\n.globl data\ndata: .incbin \"data.bin\"\n.text");' '\nextern "C" const char data;',
        ),
    )
    for byte in (1, 2):
        project.write("data.bin", bytes([byte]))
        assert result(project) == str(byte)


def test_embed_is_never_recorded(project):
    project.write("a.cu", printing("1", '#if 0\n#embed "data.bin"\n#endif'))
    assert "a.cu uses #embed" in project.cukiln("-c", "a.cu", "--cukiln-explain").stderr


@pytest.mark.parametrize("variable", ["CPATH", "CPLUS_INCLUDE_PATH"])
def test_include_paths_from_the_environment(project, variable):
    project.write("a.cu", printing("VALUE", "#include <value.h>"))
    for n in "12":
        project.write(f"{n}/value.h", f"#define VALUE {n}\n")
        assert result(project, env={variable: n}) == n


def test_a_variable_in_an_option(project):
    project.write("a.cu", printing("VALUE"))
    for n in "12":
        assert result(project, "-Xcompiler", "-DVALUE=$CHOICE", env={"CHOICE": n}) == n


def test_march_native_on_another_processor(project):
    # The same compiler, which takes the processor to be whatever a file says.
    wrapper = '#!/bin/bash\nexec gcc "${@/-march=native/-march=$(cat processor)}"\n'
    options = ["-O2", "-ccbin", project.write("bin/gcc", wrapper, executable=True), "-Xcompiler", "-march=native"]
    project.write("a.cu", "int bits(unsigned n) { return __builtin_popcount(n); }\n")
    for processor in ("x86-64", "nehalem"):
        project.write("processor", processor)
        project.build("-c", "a.cu", *options)
        assert ("__popcountdi2" in project.run("nm", "a.o").stdout) == (processor == "x86-64")


def test_a_compiler_replaced_in_place(project):
    project.write("a.cu", printing("char(-1)"))
    for sign, expected in (("  -fsigned-char", "-1"), ("-funsigned-char", "255")):
        compiler = project.write("bin/gcc", f'#!/bin/sh\nexec gcc {sign} "$@"\n', executable=True)
        os.utime(compiler, (1, 1))
        time.sleep(0.02)
        assert result(project, "-ccbin", compiler) == expected


def test_a_new_compiler_earlier_on_the_path(project):
    project.use_bare_nvcc()
    project.write("a.cu", printing("char(-1)"))
    path = {"PATH": f"{project / 'bin'}:{os.environ['PATH']}"}
    assert result(project, env=path) == "-1"
    project.write("bin/gcc", f'#!/bin/sh\nexec {shutil.which("gcc")} -funsigned-char "$@"\n', executable=True)
    assert result(project, env=path) == "255"


def test_an_edit_that_keeps_size_and_time(project):
    for n in "12":
        os.utime(project.write("a.cu", printing(n)), (1, 1))
        time.sleep(0.02)
        assert result(project) == n


def test_a_file_edited_during_the_compile(project):
    project.write("a.cu", printing("1"))
    project.write("next.cu", printing("2"))
    wrapper = '#!/bin/sh\ncase "$*" in *cudafe1.cpp*) [ -e next.cu ] && cat next.cu > a.cu && rm next.cu;; esac\nexec gcc "$@"\n'
    options = ["-ccbin", project.write("bin/gcc", wrapper, executable=True)]
    project.cukiln("-c", "a.cu", *options)
    assert project.output_of("a.o") == "1"
    assert result(project, *options) == "2"


def test_code_for_the_host_pass_alone(project):
    for n in "12":
        project.write(
            "a.cu",
            printing(
                "f()", f"__host__ __device__ int f() {{\n#ifndef __CUDA_ARCH__\nreturn {n};\n#endif\nreturn 0; }}"
            ),
        )
        assert result(project) == n


def test_source_location(project):
    for lines in (0, 1):
        project.write(
            "a.cu",
            printing(
                "line()",
                "#include <source_location>\nint line(std::source_location at = std::source_location::current()) { return at.line(); }"
                + "\n" * lines,
            ),
        )
        assert result(project, "-std=c++20") == str(4 + lines)


@pytest.mark.parametrize(
    ("options", "side_file"), [("--coverage", "a.gcno"), ("-g,-gsplit-dwarf", "a.dwo"), ("-fstack-usage", "a.su")]
)
def test_side_files_are_written_every_time(project, options, side_file):
    project.write("a.cu", printing("1"))
    for _ in range(2):
        project.build("-c", "a.cu", "-Xcompiler", options)
        (project / side_file).unlink()


def test_a_changed_profile(project):
    project.write(
        "a.cu",
        "int main(int count, char**) { volatile int n = 0; for (int i = 0; i < 100000 * (count - 1); ++i) n = n + 1; }\n",
    )
    objects = []
    for arguments in ([], ["hot"]):
        (project / "a.gcda").unlink(missing_ok=True)
        project.build("-O2", "-c", "a.cu", "-Xcompiler", "-fprofile-generate")
        project.nvcc("a.o", "-lgcov")
        project.run("./a.out", *arguments)
        project.build("-O2", "-c", "a.cu", "-Xcompiler", "-fprofile-use")
        objects.append(project.read("a.o"))
    assert objects[0] != objects[1]


def test_a_changed_plugin(project):
    plugin = """#include <cstdio>
int plugin_is_GPL_compatible;
extern "C" int plugin_init() { return std::fputs(WORD, stderr) < 0; }
"""
    project.write("plugin.cpp", plugin)
    project.write("a.cu", printing("1"))
    for word in ("first", "second"):
        project.run("g++", "-shared", "-fPIC", f'-DWORD="{word} "', "plugin.cpp", "-o", "plugin.so")
        assert project.cukiln("-c", "a.cu", "-Xcompiler", "-fplugin=./plugin.so").stderr.split() == [word] * 3


@pytest.mark.parametrize("fault", ["damaged", "truncated", "deleted", "not a folder"])
def test_a_broken_cache_costs_time_only(project, fault):
    project.write("a.cu", printing("1"))
    assert result(project) == "1"
    expected = project.read("a.o")
    for path in filter(os.path.isfile, project.cache.rglob("*")):
        content = path.read_bytes()
        path.write_bytes(
            content[: len(content) // 2] + (b"" if fault == "truncated" else b"?" * (len(content) - len(content) // 2))
        )
    if fault in ("deleted", "not a folder"):
        shutil.rmtree(project.cache)
    if fault == "not a folder":
        project.cache.write_text("")
    assert not project.cukiln("-c", "a.cu").stderr
    assert project.read("a.o") == expected
    project.run(CUKILN, "cache")


@pytest.mark.parametrize("mount_options", ["size=16k", "ro"], ids=["full", "read-only"])
def test_a_cache_that_cannot_be_written(project, mount_options):
    project.cache.mkdir()
    mounted = [
        "unshare",
        "--mount",
        "--map-root-user",
        "sh",
        "-c",
        f'mount -t tmpfs -o {mount_options} none "$0" && "$@" && "$@"',
        project.cache,
    ]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot mount a small file system here")
    project.write("a.cu", printing("1"))
    assert not project.run(*mounted, CUKILN, "nvcc", "-c", "a.cu").stderr
    assert project.output_of("a.o") == "1"


def test_the_cache_is_private(project):
    project.write("a.cu", printing("1"))
    project.build("-c", "a.cu", preexec_fn=lambda: os.umask(0))
    assert {path.stat().st_mode & 0o077 for path in [project.cache, *project.cache.rglob("*")]} == {0}


def test_a_cpp_file_sees_a_shadowing_header_and_a_precompiled_one(project):
    project.write("second/value.h", "#define VALUE 1\n")
    project.write("a.cpp", '#include "value.h"\n#include <cstdio>\nint main() { printf("%d", VALUE); }\n')
    arguments = ["-c", "a.cpp", "-Ifirst", "-Isecond", "-ccbin", "g++"]
    project.build(*arguments)
    assert project.build(*arguments) == set()
    project.write("first/value.h", "#define VALUE 2\n")
    project.build(*arguments)
    assert project.output_of("a.o") == "2"
    project.run("g++", "-x", "c++-header", project.write("other.h", "#define VALUE 3\n"), "-o", "first/value.h.gch")
    project.build(*arguments)
    assert project.output_of("a.o") == "3"
