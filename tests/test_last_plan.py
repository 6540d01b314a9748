"""A build after an edit uses the last dry run and GCC's last report, unless they might now be different."""

import pytest
from conftest import DROP_IN, HELLO, OLD_GCC


def dry_runs_after_an_edit(project, number, *options, **variables):
    project.write("a.cu", HELLO.replace("7", str(number)))
    project.run(
        "strace", "-f", "-v", "-e", "trace=execve", "-o", "calls", DROP_IN, "-c", "a.cu", *options, env=variables
    )
    return project.read("calls").count(b'"--dryrun"')


@pytest.fixture
def built(project):
    project.use_bare_nvcc()
    project.environment["NVCC_CCBIN"] = OLD_GCC
    assert dry_runs_after_an_edit(project, 0) == 1
    return project


def test_an_edit_does_not_ask_nvcc_again(built):
    assert dry_runs_after_an_edit(built, 1, MAKEFLAGS="-k") == 0
    built.nvcc("-c", "a.cu", "-o", "theirs.o")
    built.assert_same("a.o", "theirs.o")


def test_another_environment(built):
    assert dry_runs_after_an_edit(built, 1, ANYTHING="new") == 1


def test_another_real_path_for_the_source(built):
    (built / "a.cu").symlink_to((built / "a.cu").rename(built / "b.cu"))
    assert [dry_runs_after_an_edit(built, number) for number in (1, 2)] == [1, 0]


def test_an_edited_options_file(built):
    for number, architecture in ((1, "sm_80"), (2, "sm_90")):
        built.write("options", f"-arch={architecture}\n")
        assert dry_runs_after_an_edit(built, number, "--options-file", "options") == 1


def test_a_wrapper_that_turns_to_another_compiler(built):
    wrapper = built.write("bin/c++", '#!/bin/sh\nexec "$(cat compiler)" "$@"\n', executable=True)
    for first, compiler in ((1, "g++"), (3, "clang++")):
        built.write("compiler", compiler)
        assert [dry_runs_after_an_edit(built, number, "-ccbin", wrapper) for number in (first, first + 1)] == [1, 0]


def test_a_script_in_nvccs_place(built):
    script = built.write("bin/nvcc", f'#!/bin/sh\nexec "{built.environment["CUKILN_NVCC"]}" "$@"\n', executable=True)
    assert all(dry_runs_after_an_edit(built, number, CUKILN_NVCC=script) for number in (1, 2))


def test_gcc_is_asked_again_when_a_folder_changes(built):
    def is_asked(number):
        dry_runs_after_an_edit(built, number, "-Imissing", "-Ilink", "-Ireal")
        return b'"-v", "-w"' in built.read("calls")

    for name in ("real", "other"):
        (built / name).mkdir()
    (built / "link").symlink_to("real")
    assert [is_asked(1), is_asked(2)] == [True, False]
    (built / "missing").mkdir()
    assert [is_asked(3), is_asked(4)] == [True, False]
    (built / "link").unlink()
    (built / "link").symlink_to("other")
    assert [is_asked(5), is_asked(6)] == [True, False]
