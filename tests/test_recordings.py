"""A recorded header is used only where reading it again would give the same bytes. GCC is the judge."""

import os
import random

import pytest
from conftest import HELLO, OLD_GCC
from random_macros import PADDING
from test_preprocessor import each_gcc, verdicts

NAMES = ["a", "b", "c", "d", "e"]
FOLDERS = [".", "first", "second", "last"]


def random_line(pick, later):
    macro = pick.choice("XYZ")
    lines = [
        f"#undef {macro}\n#define {macro} {pick.choice(['', '1', 'a b', 'Y + __LINE__'])}",
        f"#undef {macro}",
        f"{macro}",
        f"int {macro} = __COUNTER__;",
        f"#ifdef {macro}\n__FILE__\n#endif",
        " #pragma GCC diagnostic push",
    ]
    for name in later:
        lines += [f"#include <{name}.h>", f'#include "{name}.h"', f'#if __has_include("{name}.h")\n#endif']
        lines.append(f"#if __has_include(<../first/{name}.h>)\n#include <../first/{name}.h>\n#endif")
    return pick.choice(lines) + "\n"


def random_header(pick, name):
    body = "".join(random_line(pick, NAMES[NAMES.index(name) + 1 :]) for _ in range(3))
    guarded = f"#ifndef {name}_h\n#define {name}_h\n{body}#endif\n"
    return PADDING + pick.choice([body, guarded, "#pragma once\n" + body, "#pragma GCC system_header\n" + body])


@each_gcc
def test_random_changes_to_headers_sources_and_folders(project, compiler):
    pick = random.Random(compiler)

    def write_header(path, text):
        os.utime(project.write(path, text), (1, 1))  # So that equal texts count as copies.

    for name in NAMES:
        write_header(f"last/{name}.h", random_header(pick, name))
    project.write("first/other.h", "")
    sources = {source: [random_line(pick, NAMES) for _ in range(8)] for source in ("one.cc", "first/two.cc")}
    found = []
    for _ in range(int(os.environ.get("CUKILN_EDITS", "48"))):
        name, folder, change = pick.choice(NAMES), pick.choice(FOLDERS), pick.random()
        if change < 0.3:
            write_header(f"{folder}/{name}.h", random_header(pick, name))
        elif change < 0.45:
            write_header(f"{folder}/{name}.h", project.read(f"last/{name}.h"))
        elif change < 0.65 and folder != "last":
            (project / folder / f"{name}.h").unlink(missing_ok=True)
        else:
            pick.choice(list(sources.values()))[pick.randrange(8)] = random_line(pick, NAMES)
        for source, lines in sources.items():
            (project / source).write_text("".join(lines))
        folders = pick.choice([["-Ifirst", "-Isecond"]] * 4 + [["-Isecond", "-Ifirst"], ["-isystem", "first"]])
        found += verdicts(project, [compiler, "-dI", *folders, "-isystem", "last"], *sources)
    assert found.count("replayed") > len(found) / 3


STATES = {
    "a macro": ("", "#define X 2", "X"),
    "the counter": ("", "__COUNTER__", "__COUNTER__"),
    "a pushed macro": ("", '#pragma push_macro("Z")', '#define Z 1\n#pragma pop_macro("Z")\nZ'),
    "an empty expansion before": ("#define E\n", "#define E\nE", "#pragma GCC diagnostic push"),
    "a system header's token before": ('#include "system.h"\nb', '#include "system.h"', "a"),
    "a header read once": ('#if __has_include("once.h")\n#endif', '#include "once.h"', '#include "once.h"'),
    "a copy of one": ('#include "twin.h"', '#include "once.h"', '#include "copy.h"'),
}


@each_gcc
@pytest.mark.parametrize("state", STATES)
def test_what_comes_before_the_header(project, compiler, state):
    first, second, text = STATES[state]
    project.write("system.h", "#pragma GCC system_header\na\n")
    for name, word in (("once.h", "once"), ("copy.h", "once"), ("twin.h", "twin")):
        os.utime(project.write(name, f"#pragma once\n{word}\n"), (1, 1))
    project.write("header.h", f"{PADDING}{text}\n")
    for name, before in (("first.cc", first), ("second.cc", second)):
        project.write(name, f'{before}\n#include "header.h"\n__COUNTER__\n')
    assert verdicts(project, [compiler], "first.cc", "first.cc", "second.cc") == ["same", "replayed", "same"]


@each_gcc
def test_what_the_header_leaves_behind(project, compiler):
    endings = ["#define E\nE", "#pragma GCC system_header\na", "__COUNTER__", "#undef X", "#pragma once"]
    after = ' #pragma GCC diagnostic push\n__COUNTER__ X\n#include "header.h"\n'
    project.write("a.cc", f'#define X 1\n#include "header.h"\n{after}')
    for ending in endings:
        project.write("header.h", f"{PADDING}{ending}\n")
        assert verdicts(project, [compiler], "a.cc", "a.cc") == ["same", "replayed"]
    project.write("header.h", f"{PADDING}#pragma GCC poison p\n")
    project.write("a.cc", '#include "header.h"\np\n')
    assert verdicts(project, [compiler], "a.cc", "a.cc") == ["left", "left"]


def test_an_edit_and_another_file_skip_the_headers(project):
    project.environment["NVCC_CCBIN"] = OLD_GCC
    project.write("a.cu", HELLO)
    assert "% recorded" not in project.cukiln("-c", "a.cu", "--cukiln-times").stderr
    project.write("a.cu", "// A new line.\n" + HELLO.replace("7", "8"))
    assert project.cukiln("-c", "a.cu", "--cukiln-times").stderr.count("99% recorded") == 2
    project.write("other/b.cu", HELLO)
    assert project.cukiln("-c", "other/b.cu", "-Iother", "--cukiln-times").stderr.count("99% recorded") == 2
    project.nvcc("-c", "other/b.cu", "-o", "theirs.o")
    project.assert_same("b.o", "theirs.o")
