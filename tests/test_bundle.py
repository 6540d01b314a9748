"""`cukiln bundle`, and the example that it ships."""

import math
import re
import shutil
import struct
import tarfile
import zipfile

import pytest
from conftest import CUKILN, HAS_GPU, NO_GPU_EXIT_CODE, ROOT, Project, needs_gpu, needs_program

COMPILES = """#include <cukiln/cukiln.h>
#include <stdio.h>
int main(int argc, char** argv) {
    cukiln_program* p;
    int status = cukiln_program_from_file(argv[argc - 1], &p);
    cukiln_program_architecture(p, "90");
    status = status ? status : cukiln_program_compile(p);
    printf("%d %s\\n", status, cukiln_message());
    cukiln_program_release(p);
}"""
HEADERS = "cstdint type_traits cmath limits cuda_fp16.h cuda_bf16.h cuda_fp8.h cuda/atomic cuda/barrier cub/block/block_radix_sort.cuh cub/warp/warp_scan.cuh"
CALLS_CUDART = (
    "#include <cuda_runtime_api.h>\nint main(void) { int v = 0; cudaRuntimeGetVersion(&v); return v < 12000; }\n"
)


def bundle(project, *arguments, **options):
    return project.run(CUKILN, "bundle", *arguments, **options)


def libraries_in(folder):
    return {path.name for path in folder.rglob("*") if re.search(r"\.so\.|\.dll$", path.name)}


@pytest.fixture(scope="module")
def formula(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("formula"))
    shutil.copytree(ROOT / "examples/formula", project.folder, dirs_exist_ok=True)
    project.run("./build.sh", "--arch=90")
    (project / "linux").rename(project / "moved é")
    return project


@pytest.mark.parametrize(
    "text", ['x); asm("trap;"', "x /* */", "printf(x)", "x\n#include <a>", "1e99", "(" * 501, "", "x y", "sin x"]
)
def test_a_formula_cannot_become_code(formula, text):
    result = formula.run("moved é/formula", text, "bad.bmp", check=False)
    assert (
        result.returncode == 1
        and re.match("expected .* at character|a formula may", result.stderr)
        and not (formula / "bad.bmp").exists()
    )


@needs_program("strace")
def test_example_opens_no_toolkit_file(formula, stand_in):
    variables = [] if HAS_GPU else [f"{name}={value}" for name, value in stand_in.environment().items()]
    formula.run(
        "strace",
        "-fo",
        "trace",
        "-e",
        "trace=%file",
        "env",
        "-i",
        *variables,
        "moved é/formula",
        "-x^2 + sin(20*r + 3*a)",
    )
    trace = formula.read("trace").decode()
    opened = re.findall(r'open\w*\(.*"(/[^"]*(?:nvrtc|cukiln)[^"]*)".* = \d', trace)
    assert (
        len(opened) >= 3
        and all("/moved " in path for path in opened)
        and "/usr/local/cuda/" not in trace.replace("/cuda/compat", "")
    )


def assert_picture(path):
    data = path.read_bytes()
    assert struct.unpack_from("<2sI8xIii", data) == (b"BM", len(data), 40, 512, 512)
    for i in range(0, 512 * 512, 97):
        x, y = (i % 512 + 0.5) / 256 - 1, (i // 512 + 0.5) / 256 - 1
        level = 0.5 + 0.5 * math.tanh(-(x**2) + math.sin(20 * math.hypot(x, y) + 3 * math.atan2(y, x)))
        assert data[54 + 3 * i : 57 + 3 * i] == pytest.approx([255 * (1 - level), 255 * level**2, 255 * level], abs=1.5)


@needs_gpu
def test_example_draws_the_formula(formula, execute):
    formula.run("env", "-i", "moved é/formula", "-x^2 + sin(20*r + 3*a)", "linux.bmp")
    assert_picture(formula / "linux.bmp")
    execute(formula / "windows/formula.exe", "-x^2 + sin(20*r + 3*a)", f"Z:{formula / 'windows.bmp'}")
    assert_picture(formula / "windows.bmp")


def test_example_holds_just_what_it_needs(formula, execute):
    assert {name.split(".so")[0] for name in libraries_in(formula / "moved é")} == {
        "libcukiln",
        "libnvrtc",
        "libnvrtc-builtins",
    }
    assert {name.split("64")[0] for name in libraries_in(formula / "windows")} - {"nvcuda.dll", "cudart"} == {
        "cukiln.dll",
        "nvrtc",
        "nvrtc-builtins",
    }
    licences = "".join(path.read_text() for path in (formula / "windows/cukiln-data/licences").iterdir())
    assert "Attachment A" in licences and "MIT License" in licences
    assert execute(formula / "windows/formula.exe", "x", check=False).returncode == (0 if HAS_GPU else NO_GPU_EXIT_CODE)


@pytest.mark.parametrize("program", ["app", "app.exe"])
def test_headers_work_from_the_bundle_or_are_named(project, execute, program):
    project.write("main.c", COMPILES)
    project.write(
        "k é.cu", "".join(f"#include <{name}>\n" for name in HEADERS.split()) + "__global__ void k(std::size_t n) {}\n"
    )
    project.write("groups.cu", "#include <cooperative_groups.h>\n")
    project.make("main.c", "-lcukiln", "-o", f"build/{program}")
    report = bundle(project, f"build/{program}", "-o", "out").stdout
    (project / "out").rename(project / "José 日本")
    assert re.search(
        r"(?s)complete: \d+ files, \d+\.\d MB.*oldest driver +580.*oldest GPU +sm_75.*cooperative_groups.h", report
    )
    assert ("oldest glibc   2." in report) == (program == "app")
    (project / "k é.cu").rename(project / "k.cu")
    assert execute(f"José 日本/{program}", "k.cu").stdout.strip() == "0"
    assert 'cannot open source file "cooperative_groups.h"' in execute(f"José 日本/{program}", "groups.cu").stdout


def test_prepared_code_ships_even_with_headers_that_cannot(project):
    project.write("main.c", COMPILES)
    project.write("k.cu", "#include <cooperative_groups.h>\n")
    project.make("main.c", "-lcukiln", "-o", "build/app")
    project.run(CUKILN, "prepare", "k.cu", "-o", "build", "--arch=90")
    bundle(project, "build/app", "-o", "out", "--with", "k.cu")
    assert project.run("env", "-i", "out/app", "out/k.cu").stdout.strip() == "0"
    for library in (project / "out/lib").glob("libnvrtc*"):
        library.write_text("damaged")
    assert project.run("env", "-i", "out/app", "out/k.cu").stdout.startswith("10003 A part of this program")


def test_own_libraries_and_those_loaded_by_name(project):
    project.write("mine.c", '#include <dlfcn.h>\nint mine(void) { return !dlopen("libcudart.so.13", RTLD_NOW); }\n')
    project.write("main.c", "int mine(void); int main(void) { return mine(); }\n")
    project.run(
        "gcc", "-shared", "-fPIC", "mine.c", "-Wl,-soname=libmine.so.1", "-o", project.write("deep/libmine.so.1", "")
    )
    project.run("gcc", "main.c", "deep/libmine.so.1", "-o", "app")
    missing = bundle(project, "app", "-o", "out", check=False)
    assert missing.returncode == 1 and "needs libmine.so.1" in missing.stderr and not (project / "out").exists()
    bundle(project, "app", "-o", "out", "--with", "deep/libmine.so.1")
    shutil.rmtree(project / "deep")
    assert libraries_in(project / "out") == {"libmine.so.1", "libcudart.so.13"}
    assert re.search(
        "calling init: .*/out/lib/.*libcudart", project.run("env", "-i", "LD_DEBUG=libs", "out/app").stderr
    )


def test_mingw_runtime_is_gathered(project, execute):
    project.write(
        "main.cpp",
        "#include <iostream>\n#include <thread>\nint main() { std::thread([] { std::cout << 42; }).join(); }\n",
    )
    project.run("x86_64-w64-mingw32-g++-posix", "main.cpp", "-o", "app.exe")
    bundle(project, "app.exe", "-o", "out")
    assert "libstdc++-6.dll" in libraries_in(project / "out") and execute("out/app.exe").stdout == "42"


@pytest.mark.parametrize("archive", ["my app.zip", "my app.tar.gz"])
def test_archives(project, archive):
    project.write("main.c", CALLS_CUDART)
    project.write("data/é.txt", "data")
    project.run("gcc", "main.c", *project.flags("-cudart=shared"), "-o", "app")
    assert "packed into" in bundle(project, "app", "-o", archive, "--with", "data/").stdout
    if archive.endswith(".zip"):
        assert zipfile.ZipFile(project / archive).getinfo("my app/app").external_attr >> 16 & 0o111
    else:
        assert tarfile.open(project / archive).getmember("my app/app").mode & 0o111  # noqa: SIM115
    shutil.unpack_archive(project / archive, project / "there")
    (project / "there/my app/app").chmod(0o755)
    project.run("env", "-i", "there/my app/app")
    assert project.read("there/my app/data/é.txt") == b"data"


def test_an_update_is_whole_and_spares_the_users_files(project):
    def refused(*arguments):
        result = bundle(project, *arguments, check=False)
        assert result.returncode == 1
        return result.stderr

    project.write("k.cu", "__global__ void k() {} int main() {}\n")
    project.write("old.txt", "old")
    project.write("mine/file", "mine")
    project.write("libcuda.so.1", "driver")
    project.make("k.cu", "-o", "app", "--arch=86,90")
    assert "oldest GPU     sm_86" in bundle(project, "app", "-o", "out", "--with", "old.txt").stdout
    assert "is not a bundle" in refused("app", "-o", "mine") and "is not a bundle" in refused("app", "-o", "old.txt")
    assert "driver" in refused("app", "-o", "out", "--with", "libcuda.so.1") and "not a program" in refused(
        "k.cu", "-o", "out"
    )
    assert project.read("out/old.txt") == b"old" and project.read("mine/file") == b"mine"
    project.write("out/picture.bmp", "drawn")
    assert "would be lost" in refused("app", "-o", "out")
    (project / "out/picture.bmp").unlink()
    bundle(project, "app", "-o", "out")
    assert not (project / "out/old.txt").exists() and not list(project.folder.glob("cukiln-*"))
