"""Host compilers and libraries that are newer than the toolkit."""

import pytest
from conftest import HAS_GPU, NEW_GCC, NO_GPU_EXIT_CODE, OLD_GCC, OLD_NVCC, ROOT, needs_conda

PROGRAMS = ROOT / "bench" / "hosts"


def assert_builds_and_runs(project, *arguments, **options):
    project.build(*arguments, "-arch=sm_90", "-o", "app", **options)
    assert project.run("./app", check=False).returncode == (0 if HAS_GPU else NO_GPU_EXIT_CODE)


@pytest.mark.parametrize("program", ["stl.cu", "thrust.cu"])
@pytest.mark.parametrize(
    ("compiler", "nvcc"),
    [
        ("clang++-22", ""),
        (NEW_GCC, ""),
        pytest.param(NEW_GCC, OLD_NVCC, marks=needs_conda),
    ],
    ids=["Clang 22", "GCC 16", "GCC 16 with CUDA 12.4"],
)
def test_new_compiler(project, program, compiler, nvcc):
    arguments = [PROGRAMS / program, "-ccbin", compiler]
    assert "unsupported" in project.run(nvcc or "nvcc", *arguments, check=False).stderr
    assert_builds_and_runs(project, *arguments, env={"CUKILN_NVCC": str(nvcc)})


def test_new_compiler_in_cpp20(project):
    assert_builds_and_runs(project, PROGRAMS / "stl.cu", "-ccbin", NEW_GCC, "-std=c++20")


@needs_conda
def test_windows_build_with_the_old_toolkit(project):
    project.make(PROGRAMS / "stl.cu", "--toolkit", OLD_NVCC, "-lcuda", "-o", "app.exe")
    assert (project / "cudart64_12.dll").exists()


@pytest.mark.parametrize("option", ["--keep", "--cukiln-no-slice"])
def test_new_compiler_without_slices(project, option):
    project.cukiln("-c", PROGRAMS / "stl.cu", "-ccbin", "clang++-22", option)
    assert (project / "stl.o").exists()


@pytest.mark.parametrize("compiler", [OLD_GCC, "clang++-22"])
def test_glibc_that_declares_the_toolkits_functions(project, compiler):
    """Two headers stand in for glibc 2.42's, with its version and its declarations."""
    project.write(
        "glibc/features.h", "#include_next <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 42\n"
    )
    declarations = "".join(f"__MATHCALL ({name},, (_Mdouble_ __x));\n" for name in ("cospi", "sinpi", "rsqrt"))
    project.write("glibc/bits/mathcalls.h", "#include_next <bits/mathcalls.h>\n" + declarations)
    arguments = [PROGRAMS / "stl.cu", "-ccbin", compiler, "-isystem", "glibc"]
    assert "exception specification" in project.nvcc(*arguments, "-allow-unsupported-compiler", check=False).stderr
    assert_builds_and_runs(project, *arguments)


@pytest.mark.parametrize("nvcc", ["", pytest.param(OLD_NVCC, marks=needs_conda)], ids=["this toolkit", "CUDA 12.4"])
def test_float128_on_the_host(project, nvcc):
    project.write(
        "a.cu",
        "#include <cstdlib>\n#include <cmath>\nint main() { volatile _Float128 x = 2.5; return x * 2 != 5; }\n",
    )
    project.build("a.cu", "-ccbin", NEW_GCC, "-o", "app", env={"CUKILN_NVCC": str(nvcc)})
    project.run("./app")


def test_code_that_the_toolkit_cannot_parse(project):
    project.write("a.cu", "int main() { return __builtin_is_virtual_base_of(int, int); }\n")
    result = project.cukiln("a.cu", "-ccbin", "clang++-22", check=False)
    assert result.returncode != 0 and "Move it to a .cpp file, use a newer toolkit" in result.stderr
    project.cukiln("a.cu", "--cukiln-engine=clang")
    project.write("a.cu", "int main() { return misspelt; }\n")
    assert "cukiln: note" not in project.cukiln("a.cu", "-ccbin", "clang++-22", check=False).stderr
