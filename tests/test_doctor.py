"""`cukiln doctor` and `cukiln inspect`. Each finding's test first has real tools show the failure, where they can."""

import json
import re
import shutil

import pytest
from conftest import BIN, CUKILN, HAS_GPU, HELLO, MINGW, needs_gpu, needs_program

CL = ["clang-22", "--driver-mode=cl", "/c"]
LINK = ["lld-link-22", "/dll", "/noentry", "/nodefaultlib", "/out:x.dll"]
SPILLS = """__global__ void spills(float* p) { __shared__ float s[100]; float a[60];
_Pragma("unroll") for (int i = 0; i < 60; i++) a[i] = s[i] = p[i * threadIdx.x]; __syncthreads();
_Pragma("unroll") for (int i = 0; i < 60; i++) p[i] = a[i] * a[59 - i] + s[threadIdx.x]; }
extern "C" void exported() { spills<<<1, 1>>>(nullptr); }
"""
LAUNCH = "#include <cstdio>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); puts(cudaGetErrorName(cudaGetLastError())); }\n"


def findings(project, *arguments, **options):
    result = project.run(CUKILN, "doctor", "--json", *arguments, check=False, **options)
    found = [(item["check"], item["file"]) for item in json.loads(result.stdout)["findings"]]
    assert result.returncode == (1 if found else 0)
    return found


def failure(project, *command):
    result = project.run(*command, check=False)
    assert result.returncode != 0
    return result.stdout + result.stderr


def inspect(project, *arguments):
    return json.loads(project.run(CUKILN, "inspect", "--json", *arguments).stdout)


def test_report_names_the_host_compiler_that_nvcc_really_starts(project):
    project.use_bare_nvcc()
    assert f", {shutil.which('gcc')}\n               (nvcc's default" in project.run(CUKILN, "doctor").stdout
    script = f'#!/bin/sh\nNVCC_CCBIN=clang++-22 exec "{project.environment["CUKILN_NVCC"]}" "$@"\n'
    report = project.run(CUKILN, "doctor", env={"CUKILN_NVCC": project.write("nvcc", script, executable=True)}).stdout
    assert re.search(r"clang version 22.*\n +\(chosen by the script", report)


def test_report_says_what_is_used_and_why(project):
    report = project.run(CUKILN, "doctor").stdout
    assert re.search(r"toolkit +CUDA 1\d\.\d, .*nvcc\n +\(the first nvcc on PATH\)\nhost compiler ", report)
    assert (
        re.search(r"driver +\d+\..*, for CUDA 1\d\.\d\nGPU +.*, sm_\d+" if HAS_GPU else "driver +none", report)
        and "These fit" in report
    )
    assert re.search(
        r"clang version 22.*\n +\(named by -ccbin\)", project.run(CUKILN, "doctor", "-ccbin", "clang++-22").stdout
    )


def test_tools_that_do_not_fit(project):
    assert findings(project, "--gpu=61", "--driver=11.8") == [("driver", ""), ("gpu", "")]
    assert findings(project, env={"CUKILN_NVCC": "/bin/none"}) == findings(project, "-ccbin=none") == [("tools", "")]
    project.write("include/vector", "#error broken\n")
    assert findings(project, "-Iinclude") == [("tools", "")]


@pytest.mark.parametrize(
    ("check", "name", "values"),
    [
        ("c-runtime", "RuntimeLibrary", ("MD_DynamicRelease", "MT_StaticRelease")),
        ("iterator-debug-level", "_ITERATOR_DEBUG_LEVEL", ("0", "2")),
    ],
)
def test_mixed_msvc_settings(project, check, name, values):
    """The pragma is the one that MSVC's C++ headers hold."""
    for stem, value in (("odd", values[1]), ("a", values[0]), ("b", values[0])):
        project.write(f"{stem}.cpp", f'#pragma detect_mismatch("{name}", "{value}")\nint {stem}() {{ return 1; }}\n')
    project.run(*CL, "/Zl", "odd.cpp", "a.cpp", "b.cpp")
    project.run("lld-link-22", "/lib", "odd.obj", "/out:odd.lib")
    assert "mismatch detected" in failure(project, *LINK, "/wholearchive:odd.lib", "a.obj", "b.obj")
    assert (
        findings(project, "odd.lib", "a.obj", "b.obj") == [(check, "odd.lib(odd.obj)")]
        and findings(project, "a.obj", "b.obj") == []
    )


def test_mixed_runtimes_in_c(project):
    """Linking them would need Microsoft's libraries."""
    project.write("a.c", "int a;\n")
    for mode in ("MD", "MTd"):
        project.run(*CL, f"/{mode}", "a.c", f"/Fo{mode}.obj")
    assert "MTd.obj: it was compiled with /MTd, and MD.obj with /MD.\n  Compile it with /MD" in failure(
        project, CUKILN, "doctor", "MD.obj", "MTd.obj"
    )


def test_missing_device_link(project):
    project.write("a.cu", HELLO)
    project.nvcc("-dc", "a.cu")
    assert "__cudaRegisterLinkedBinary" in failure(project, "g++", "a.o", *project.flags("--libs"))
    assert findings(project, "a.o") == [("device-link", "a.o")]
    project.nvcc("-dlink", "a.o", "-o", "link.o")
    assert findings(project, "a.o", "link.o", "--gpu=75") == []


@pytest.mark.parametrize(
    ("compile_", "link", "ending"), [(["gcc", "-c"], ["gcc"], "o"), ([MINGW, "-c"], [MINGW], "o"), (CL, LINK, "obj")]
)
def test_cpp_name_against_a_plain_one(project, compile_, link, ending):
    project.write("caller.c", "int scan(int); int sort(void) { return 0; } int main(void) { return scan(1); }\n")
    project.write("library.cpp", "int sort(); int scan(int) { return sort(); }\n")
    project.run(*compile_, "caller.c", "library.cpp")
    objects = [f"caller.{ending}", f"library.{ending}"]
    assert "undefined" in failure(project, *link, *objects)
    assert findings(project, *objects) == [("c++-name", objects[1])] * 2


@pytest.mark.parametrize("output", ["app", "app.exe"])
def test_a_failed_link_is_explained(project, output):
    project.write("main.c", "int scan(int); int main(void) { return scan(1); }\n")
    project.write("scan.cu", "int scan(int n) { return n; }\n")
    assert (
        'scan.cu.o: it defines scan under the C++ name _Z4scani, and main.c.o calls it by its plain name.\n  Declare scan extern "C"'
        in project.make("main.c", "scan.cu", "-o", output, check=False).stderr
    )


@pytest.mark.parametrize(("target", "link"), [("i686-linux-gnu", ["gcc", "-shared"]), ("i686-pc-windows-msvc", LINK)])
def test_32_against_64_bits(project, target, link):
    project.write("a.c", "static int a;\n")
    project.run("clang-22", f"--target={target}", "-c", "a.c", "-o", "narrow.o")
    project.run("clang-22", f"--target={target.replace('i686', 'x86_64')}", "-c", "a.c", "-o", "wide.o")
    assert re.search("incompatible|conflicts", failure(project, *link, "wide.o", "narrow.o"))
    assert findings(project, "wide.o", "narrow.o") == [("machine", "narrow.o")]


@pytest.mark.parametrize(
    ("code", "fitting", "unfit"),
    [
        ("compute_80,code=sm_80", "80,86,89", "75,90"),
        ("compute_80,code=compute_80", "80,90,120", "75"),
        ("compute_90a,code=compute_90a", "90", "100"),
        ("compute_100f,code=sm_100f", "100,103", "120"),
    ],
)
def test_no_code_for_a_gpu(project, code, fitting, unfit):
    project.write("a.cu", LAUNCH)
    project.cukiln("-c", "a.cu", f"-gencode=arch={code}")
    assert findings(project, "a.o", "--gpu", fitting) == []
    assert findings(project, "a.o", "--gpu", unfit) == [("gpu-code", "a.o")] * len(unfit.split(","))


def test_ptx_newer_than_the_driver(project):
    project.write("a.cu", LAUNCH)
    project.cukiln("-c", "a.cu", "-arch=sm_80")
    assert findings(project, "a.o", "--gpu=90", "--driver=12.2") == [("ptx-version", "a.o")]
    assert findings(project, "a.o", "--gpu=90", "--driver=13.9") == []


@needs_gpu
def test_the_driver_agrees_about_code_and_ptx(project):
    project.write("a.cu", LAUNCH)
    project.nvcc("a.cu", "-arch=sm_121", "-o", "late")
    assert "NoKernelImage" in project.run("./late").stdout and findings(project, "late") == [("gpu-code", "late")]
    project.nvcc("a.cu", "-arch=compute_75", "--no-compress", "-o", "app")
    # The version is both in the text and in its entry's header, as minor and major.
    newer = re.sub(rb"\.version \d\.\d", b".version 9.9", project.read("app"))
    project.write(
        "newer",
        re.sub(rb"[\0-\x09]\0[\x08\x09]\0K\0\0\0(?=....\0\0\0\0.)", b"\x09\0\x09\0K\0\0\0", newer, flags=re.DOTALL),
        executable=True,
    )
    assert "UnsupportedPtxVersion" in project.run("./newer").stdout and findings(project, "newer") == [
        ("ptx-version", "newer")
    ]


@pytest.mark.parametrize(
    ("compiler", "library", "program"), [(MINGW, "Mine.dll", "app.exe"), ("gcc", "libmine.so", "app")]
)
def test_missing_library(project, execute, compiler, library, program):
    project.write("mine.c", "int mine(void) { return 0; }\n")
    project.write("main.c", "int mine(void); int main(void) { return mine(); }\n")
    project.run(compiler, "-shared", "mine.c", "-o", library)
    project.run(compiler, "main.c", library, "-Wl,-rpath=$ORIGIN", "-o", program)
    assert findings(project, program) == [] and execute(program)
    (project / library).unlink()
    assert execute(program, check=False).returncode != 0
    assert findings(project, program) == [("missing-library", program)]


@pytest.mark.parametrize(
    "options",
    [
        "-c",
        "-cubin",
        "-fatbin",
        "-fatbin --compress-mode=speed -Xfatbin=-compress-all",
        "-lib -Xfatbin=-compress-all",
        "-shared -Xcompiler=-fPIC",
    ],
)
def test_inspect_agrees_with_ptxas(project, options):
    project.write("a.cu", SPILLS)
    said = project.nvcc("a.cu", *options.split(), "-arch=sm_80", "-maxrregcount=24", "-Xptxas=-v", "-o", "out").stderr
    stack, stores, loads, registers, shared = map(
        int,
        re.search(
            r"(\d+) bytes stack frame, (\d+) .* (\d+) bytes spill loads\n.*Used (\d+).* (\d+) bytes smem", said
        ).groups(),
    )
    (kernel,) = inspect(project, "out")["kernels"]
    assert kernel["name"] == "spills(float*)" and kernel["architecture"] == "80" and kernel["code_bytes"] > 1000
    assert [kernel[name] for name in ("registers", "shared_bytes", "stack_bytes")] == [registers, shared, stack]
    assert (stores + loads) / 8 <= kernel["spill_instructions"] <= (stores + loads) / 4
    assert stores > 0 and re.search(
        rf"sm_80 +{registers} +{shared} +{stack} .* spills\(float\*\)", project.run(CUKILN, "inspect", "out").stdout
    )


@pytest.mark.parametrize(
    ("output", "format_", "kind", "dependency"),
    [
        ("a.dll", "PE", "shared library", "cudart64_13.dll"),
        ("a.obj", "COFF", "object", None),
        ("a.lib", "COFF", "archive", None),
        ("liba.so", "ELF", "shared library", "libc.so.6"),
    ],
)
def test_inspect_each_format(project, output, format_, kind, dependency):
    project.write("a.cu", SPILLS)
    project.make("a.cu", "--arch=80,90a", "-o", output)
    summary = inspect(project, output, "--arch=sm_90a")
    assert (summary["format"], summary["kind"]) == (format_, kind) and "exported" in summary["exports"]
    assert [(code["architecture"], code["kind"]) for code in summary["gpu_code"]] == [
        ("80", "machine code"),
        ("90a", "machine code"),
        ("90a", "PTX"),
    ]
    assert [kernel["architecture"] for kernel in summary["kernels"]] == ["90a"] and (
        not dependency or dependency in summary["dependencies"]
    )
    project.write("cut", project.read(output)[: len(project.read(output)) * 2 // 3])
    assert "cut is cut short" in failure(project, CUKILN, "inspect", "cut") and "cut is cut short" in failure(
        project, CUKILN, "doctor", "cut"
    )


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("empty", "is not a program"),
        (__file__, "is not a program"),
        (".", "it is a folder"),
        ("missing", "No such file"),
    ],
)
def test_foreign_files(project, name, words):
    project.write("empty", "")
    assert words in failure(project, CUKILN, "inspect", name)


def test_readers_survive_damage(project):
    project.write("a.cu", SPILLS)
    project.write("a.c", "int puts(const char*); int f(void) { return puts(0); }\n")
    (project / "seeds").mkdir()
    for options, name in (
        ("-c", "a.o"),
        ("-cubin", "a.cubin"),
        ("-ptx", "a.ptx"),
        ("-fatbin --compress-mode=speed -Xfatbin=-compress-all", "a.fatbin"),
        ("-lib -Xfatbin=-compress-all", "a.a"),
    ):
        project.cukiln("a.cu", *options.split(), "-o", f"seeds/{name}")
    project.run("gcc", "-shared", "a.c", "-o", "seeds/a.so")
    project.run(MINGW, "-shared", "-s", "a.c", "-o", "seeds/a.dll", "-Wl,--out-implib,seeds/a.lib")
    project.run(MINGW, "-c", "-Wa,-mbig-obj", "a.c", "-o", "seeds/big.obj")
    project.run(*CL, "a.c", "/Foseeds/a.obj")
    assert (
        "PASSED  ] 1 test"
        in project.run(BIN / "unit-tests", "--gtest_filter=Readers.*", env={"CUKILN_FUZZ_FILES": "seeds"}).stdout
    )


def logged_build(project):
    project.write("big </script> one.h", "#include <map>\n")
    project.write(
        "a.cu",
        '#include "big </script> one.h"\ntemplate <class T> __global__ void k(T* p) { *p = 1; }\ntemplate __global__ void k(int*);\n',
    )
    project.write("b.cu", "oops\n")
    for name in ("a.cu", "a.cu", "b.cu"):
        project.cukiln("-c", name, env={"CUKILN_FLAGS": "--cukiln-log=build.log"}, check=False)
    project.run(CUKILN, "report", "build.log", "-o", "report.html")


def test_report_is_one_page_with_the_builds_facts(project):
    logged_build(project)
    page = project.read("report.html").decode()
    first, again, failed = json.loads(re.search(r"const commands = (.*);", page)[1])
    assert page.count("</script>") == 1 and not re.search("src=|href=|url\\(", page)
    headers = next(job["headers"] for job in first["jobs"] if job["headers"])
    assert headers["big </script> one.h"] > 100_000 and not any("stl_tree" in name for name in headers)
    assert [name for job in first["jobs"] for name in job["kernels"]] == ["void k<int>(int*)"]
    assert again["cache"] == ["this command: whole command: reused"] and failed["failed"]
    assert (
        "line 1 of a.cu" in failure(project, CUKILN, "report", "a.cu", "-o", "report.html")
        and project.read("report.html").decode() == page
    )


@needs_program("chromium")
def test_report_in_a_browser(project, tmp_path):
    logged_build(project)
    page = project.run(
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--dump-dom",
        f"--user-data-dir={tmp_path}/profile",
        f"file://{project / 'report.html'}",
        env={"TMPDIR": "/tmp"},  # Its socket needs a short path.
    ).stdout
    assert all(
        text in page
        for text in (
            "3 commands in",
            "<td>void k&lt;int&gt;(int*)</td>",
            "<td>big &lt;/script&gt; one.h</td>",
            "b.cu (failed)",
        )
    )
