"""cukiln.exe under Wine, with NVIDIA's Windows tools, a Windows Clang and a Windows curl.

stand_in_windows.cpp says which programs are stand-ins. MSVC is one: nothing here runs Microsoft's compiler.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import BIN, CUKILN, HAS_GPU, HELLO, MINGW, NO_GPU_EXIT_CODE, ROOT
from local_index import METADATA, RUNTIME, wheel
from test_bundle import COMPILES

EXE = BIN / "cukiln.exe"
STAND_IN = ROOT / "build/windows/bin/stand-in.exe"
ZIG = ROOT / "build/windows-tools/zig/ziglang/zig.exe"
CURL = ROOT / "build/windows-tools/curl/src/curl.exe"
ODD = "é 日本 😀 & 100%"
SYSTEM_PATH = r"C:\windows\system32"

pytestmark = pytest.mark.skipif(
    not all(path.exists() for path in (EXE, STAND_IN, ZIG, CURL)), reason="needs what `./dev test` installs for Wine"
)


def dos(path):
    return "Z:" + str(path).replace("/", "\\")


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def stand_in(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(STAND_IN, path)


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """Clang beside MinGW, as MSYS2 and WinLibs lay them out. The headers and libraries are Debian's."""
    folder = tmp_path_factory.mktemp("tools")
    for name in ("bin/clang++", "bin/lld-link", "bin/ld.lld", "env"):
        stand_in(folder / f"{name}.exe")
    shutil.copy(ZIG, folder / "bin")
    link(folder / "lib/clang/22", subprocess.check_output(["clang-22", "-print-resource-dir"], text=True).strip())
    libgcc = subprocess.check_output(["x86_64-w64-mingw32-gcc-posix", "-print-libgcc-file-name"], text=True)
    link(folder / "lib/gcc/x86_64-w64-mingw32/12", Path(libgcc).parent)
    link(folder / "x86_64-w64-mingw32", "/usr/x86_64-w64-mingw32")
    return folder


@pytest.fixture(scope="session")
def toolkit():
    home = os.environ.get("CUKILN_HOME", str(ROOT / "build/home"))
    parts = ["nvcc", "nvvm", "crt", "cccl", "nvrtc", "nvfatbin"]
    folder = Path(home) / "sdk/13.0-windows"
    if not all((folder / "parts" / part).exists() for part in parts):
        fetch = [CUKILN, "sdk", "fetch", "13.0", "--target", "x86_64-windows-gnu", "--with", ",".join(parts)]
        subprocess.run(fetch, env={**os.environ, "CUKILN_HOME": home}, check=True)
    return folder


class Windows:
    """A user whose profile has an odd name, with no toolkit and no compiler."""

    def __init__(self, project, tools, prefix):
        self.project, self.tools = project, tools
        self.profile = project.folder.parent / ODD
        (self.profile / "Temp").mkdir(parents=True)
        self.outside = {"WINEPREFIX": prefix, "WINEDEBUG": "-all", "TMPDIR": "/tmp", "LC_ALL": "C.UTF-8"}
        self.variables = dict.fromkeys(["CUKILN_HOME", "CUKILN_CACHE_DIR", "CUKILN_NVCC", "CUDA_HOME", "CUDA_PATH"], "")
        self.variables.update(dict.fromkeys(["XDG_CACHE_HOME", "XDG_DATA_HOME"], ""))
        self.variables.update(dict.fromkeys(["TEMP", "TMP"], dos(self.profile / "Temp")))
        self.variables.update(LOCALAPPDATA=dos(self.profile), Path=SYSTEM_PATH)

    def start(self, *command, env=None):
        # Debian's Wine now and then fails to start a process, when a random heap address takes the place of Windows'
        # shared data.
        fixed = "setarch -R" if self.project.run("setarch", "-R", "true", check=False).returncode == 0 else ""
        script = f'exec {fixed} wine "$@" >../wine.out 2>../wine.err'
        return self.project.start("sh", "-c", script, "sh", *command, env={**self.outside, **(env or {})})

    def run(self, *command, check=True, env=None):
        variables = [f"{name}={value}" for name, value in {**self.variables, **(env or {})}.items()]
        process = self.start(self.tools / "env.exe", *variables, *command)
        process.communicate(timeout=300)
        out, err = ((self.project / f"../wine.{name}").read_text(errors="replace") for name in ("out", "err"))
        assert not check or process.returncode == 0, f"{command} exited with {process.returncode}:\n{out}{err}"
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def cukiln(self, *arguments, **options):
        return self.run(dos(EXE), *arguments, **options)

    def refusal(self, *arguments, **options):
        result = self.cukiln(*arguments, check=False, **options)
        assert result.returncode != 0
        return result.stderr


@pytest.fixture
def windows(project, tools, wine_prefix):
    windows = Windows(project, tools, wine_prefix)
    yield windows
    assert not list((windows.profile / "Temp").iterdir()), "a temporary file was left behind"


@pytest.fixture
def with_toolkit(windows, toolkit):
    link(windows.profile / "cukiln/sdk" / toolkit.name, toolkit)
    return windows


@pytest.fixture
def with_clang(with_toolkit, tools):
    with_toolkit.variables["Path"] += f';"{dos(tools / "bin")}"'
    return with_toolkit


def test_it_needs_only_windows_own_dlls(project):
    table = project.run("x86_64-w64-mingw32-objdump", "-p", EXE).stdout
    dlls = {line.split()[-1].lower() for line in table.splitlines() if "DLL Name" in line}
    others = {name for name in dlls if not name.startswith("api-ms-win-crt-")}
    assert others <= {"kernel32.dll", "bcrypt.dll", "advapi32.dll"} and others


def test_sdk(windows, index):
    compiler = "Requires-Dist: nvidia-cuda-nvcc==13.0.88.*; sys_platform == 'win32' and extra == 'nvcc'\n"
    index.wheels["cuda_toolkit-13.0.2-py2.py3-none-any.whl"] = wheel({"x.dist-info/METADATA": METADATA + compiler})
    deep = "include/" + "deep/" * 60 + "a.h"
    index.wheels["nvidia_cuda_nvcc-13.0.88-py3-none-win_amd64.whl"] = wheel({f"nvidia/cu13/{deep}": "header"})
    assert "System32" in windows.refusal("sdk", "fetch")
    windows.variables["Path"] += ";" + dos(CURL.parent)
    sdk = windows.profile / "cukiln/sdk/13.0-windows"

    index.deliver = lambda name, body: body[:-1] if name == RUNTIME else body
    assert "checksum" in windows.refusal("sdk", "fetch") and not sdk.exists()
    index.deliver = lambda name, body: body
    assert f"{ODD}\\cukiln\\sdk\\13.0-windows: cudart, nvcc\n" in windows.cukiln("sdk", "fetch").stdout
    assert (sdk / deep).read_text() == "header"

    (windows.profile / "pip").mkdir()
    (windows.profile / "pip/pip.ini").write_text(f"[global]\nindex-url = {index.url}\n")
    settings = {"PIP_INDEX_URL": "", "PIP_CONFIG_FILE": "", "UV_DEFAULT_INDEX": "", "APPDATA": dos(windows.profile)}
    windows.cukiln("sdk", "fetch", "--with", "cublas", env=settings)
    assert (sdk / "bin/b.dll").read_text() == "blas"
    assert "no use on Windows" in windows.refusal("sdk", "fetch", "--target", "x86_64-linux-gnu")
    windows.cukiln("sdk", "remove", "13.0")
    assert not [path for path in sdk.parent.rglob("*") if path.is_file()]


def test_finding_nvcc(windows, toolkit, project):
    assert "cukiln sdk fetch" in windows.refusal("nvcc", "--version")
    shutil.copy(EXE, project / "nvcc.exe")
    for variables in (
        {"CUKILN_NVCC": dos(toolkit / "bin/nvcc")},
        {"CUDA_PATH": dos(toolkit)},
        {"Path": f"{dos(project.folder)};{dos(toolkit / 'bin')}"},
    ):
        assert "release 13.0" in windows.run(".\\nvcc", "--version", env=variables).stdout


def test_folders_that_share_a_short_name(with_clang, project):
    twins = ["user-folder-180", "user-folder-820"]
    for twin in twins:
        (project / twin / ODD).mkdir(parents=True)
    assert len(set(re.findall(r"USER~\w+", with_clang.run("cmd", "/c", "dir", "/x").stdout))) == 1
    project.write("a.cu", "__global__ void k() {}")
    for twin in twins:
        temporary = project / twin / ODD / f"for {twin}"
        temporary.mkdir()
        variables = dict.fromkeys(["TEMP", "TMP"], dos(temporary))
        with_clang.cukiln("nvcc", "-ptx", "a.cu", "-o", f"{twin}.ptx", env=variables)
        assert b".entry _Z1kv" in project.read(f"{twin}.ptx")


@pytest.mark.parametrize("name", ["a b", "a&b", "a^b", "a;b"])
def test_ascii_folders_that_cmd_would_split(with_clang, project, toolkit, name):
    project.write("a.cu", "__global__ void k() {}")
    precious = project.write("users/a", "kept")
    (project / "users" / name).mkdir()
    variables = dict.fromkeys(["TEMP", "TMP", "CUKILN_HOME"], dos(project / "users" / name))
    with_clang.cukiln("nvcc", "-ptx", "a.cu", env={**variables, "CUKILN_NVCC": dos(toolkit / "bin/nvcc")})
    assert b".entry _Z1kv" in project.read("a.ptx") and precious.read_text() == "kept"


def test_what_is_missing_is_named(with_toolkit, project, tools):
    project.write("a.cu", HELLO)
    build = ["build", "a.cu", "--arch", "90", "-o", "a.obj"]
    assert "Install LLVM and MinGW-w64, or Visual Studio" in with_toolkit.refusal(*build)
    assert "cl.exe for x64 was not found" in with_toolkit.refusal(*build, "--target", "x86_64-windows-msvc")
    assert "cannot build for x86_64-linux-gnu" in with_toolkit.refusal(*build, "--target", "x86_64-linux-gnu")
    clang = stand_in(project / "alone/bin/clang++.exe")
    shutil.copy(ZIG, project / "alone/bin")
    assert "MinGW's headers" in with_toolkit.refusal(*build, "-ccbin", dos(clang))
    project.write("loop.rsp", "@loop.rsp")
    assert "names itself" in with_toolkit.refusal("@loop.rsp")
    assert "cannot read none.rsp" in with_toolkit.refusal("@none.rsp")
    assert not (project / "a.obj").exists()


def test_run_passes_words_and_the_exit_code_on(with_clang, project):
    source = """#include <cstdio>
        __global__ void k() {}
        int main(int count, char** words) {
            if (count > 99) k<<<1, 1>>>();
            for (int i = 1; i < count; ++i) printf("[%s]", words[i]);
            printf(TEXT);
            return 7;
        }"""
    project.folder = project.folder.rename(project.folder.with_name(f"project {ODD}"))
    project.write(f"{ODD}.cu", source.replace("\n", "\r\n"))
    words = ["a b", "", 'say "x"', "end\\", "a b\\", '\\"', "%PATH%", "@file"]
    result = with_clang.cukiln("run", f"{ODD}.cu", '-DTEXT="é & b"', "--", *words, check=False)
    assert (result.returncode, result.stdout) == (7, "".join(f"[{word}]" for word in words) + "é & b"), result.stderr


def test_the_drop_in_caches_and_is_never_stale(with_clang, project):
    shutil.copy(EXE, project / "cukiln-nvcc.exe")
    project.write("a.cu", '#include <sub/value.h>\n#include "system.h"\n__global__ void k(int* p) { *p = VALUE; }\n')
    project.write(f"{ODD}/sub/value.h", "#define VALUE 1111\n")
    project.write("system/system.h", "")
    command = [".\\cukiln-nvcc", "-c", "--no-compress", "a.cu", "-Ifirst", f"-I.\\{ODD}", "-isystem", "system"]

    def compiled(value):
        result = with_clang.run(*command, "-MMD", "-MF", "a.d", "--cukiln-explain")
        assert f"{value};".encode() in project.read("a.obj") and "from whole files" not in result.stderr
        return result.stderr

    compiled(1111)
    rule = project.read("a.d").decode()
    assert rule.startswith("a.obj : a.cu")
    assert "日本\\ 😀\\ &\\ 100%/sub/value.h" in rule and "system.h" not in rule
    assert "whole command: reused" in compiled(1111)
    project.write(f"{ODD}/sub/value.h", "#define VALUE 2222\n")
    compiled(2222)
    project.write("first/SUB/Value.h", "#define VALUE 3333\n")
    compiled(3333)
    assert dos(with_clang.profile / "cukiln/cache") in with_clang.cukiln("cache").stdout


def test_errors_name_the_line_and_leave_no_output(with_clang, project):
    project.write(f"{ODD}.cu", "\n__global__ void k() { missing(); }\n")
    assert f"{ODD}.cu:2:" in with_clang.refusal("nvcc", "-c", f"{ODD}.cu", "-o", "a.obj")
    assert "Unknown option" in with_clang.refusal("nvcc", "-c", f"{ODD}.cu", "-o", "a.obj", "--no-such-option")
    assert not (project / "a.obj").exists()


def test_a_dll_from_long_paths_and_a_long_response_file(with_clang, project, execute):
    deep = "/".join([ODD, *["folder-" + "x" * 40] * 6])
    project.write(f"{deep}/part.cu", "#include <one.h>\n__device__ int part() { return ONE; }\n")
    project.write(f"{deep}/include/one.h", "#define ONE 1\n")
    library = """extern __device__ int part();
        __global__ void k(int* p) { *p = part(); }
        extern "C" int answer(void) { return NUMBER_2999 + sizeof TEXT; }"""
    project.write(f"{deep}/library.cu", library)
    words = [f"-DNUMBER_{number}={number}" for number in range(3000)]
    words.insert(1500, r'"-DTEXT=\"é b\""')
    words += [f'"{dos(project / deep / name)}"' for name in ("part.cu", "library.cu")]
    words.append(f'"-I{deep}/include"')
    project.write("all.rsp", "\r\n".join(words).encode("utf-16"))
    with_clang.cukiln("build", "@all.rsp", "--arch", "90", "-rdc=true", "-O3", "-o", f"{deep}/out/answer.dll")

    with_clang.cukiln("nvcc", "-ptx", f"{deep}/part.cu", f"-I{deep}/include", "-MD", "-o", f"{deep}/out/part.ptx")
    assert b"include/one.h" in project.read(f"{deep}/out/part.d")

    shutil.copytree(project / deep / "out", project.folder, dirs_exist_ok=True)
    project.write("main.c", '#include <stdio.h>\n#include "answer.h"\nint main(void) { printf("%d", answer()); }\n')
    project.run(MINGW, "main.c", "answer.lib", "-o", "main.exe")
    assert execute("main.exe").stdout == "3004"


def test_thrust_in_a_static_library(with_clang, project, execute):
    with_clang.cukiln("build", dos(ROOT / "examples/scan-dll/scan.cu"), "--arch", "90", "-O2", "-o", "scan.lib")
    assert "retried: 0 files" in with_clang.cukiln("cache").stdout
    project.write("main.cpp", '#include <cstdio>\nint main() { std::puts("linked"); }\n')
    with_clang.cukiln("build", "main.cpp", "-Xlinker=-wholearchive:scan.lib", "-o", "app.exe")
    assert b"DeviceScanKernel" in project.read("app.exe") and execute("app.exe").stdout.strip() == "linked"


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_stops_the_tools(windows, toolkit, project, interrupt):
    project.write("a.cu", HELLO)
    stand_in(project / "clang-stuck.exe")
    variables = dict.fromkeys(["CUKILN_HOME", "CUKILN_CACHE_DIR"], dos(windows.profile))
    variables.update(CUKILN_NVCC=dos(toolkit / "bin/nvcc"), CUKILN_CLANG=dos(project / "clang-stuck.exe"))

    def is_stuck():
        pattern = f"{project.folder.parent.name}.project.clang-stuck"
        return project.run("pgrep", "-f", pattern, check=False).returncode == 0

    process = windows.start(EXE, "nvcc", "-c", "a.cu", "-o", "a.obj", env=variables)
    wait_for(lambda: (project / "started").exists() or process.poll() is not None)
    assert is_stuck(), project.read("../wine.err")
    process.send_signal(interrupt)
    process.communicate(timeout=30)
    assert process.returncode != 0 and not (project / "a.obj").exists()
    wait_for(lambda: not is_stuck())


def install_msvc(root, version):
    """The folders of an installation, with stand-ins for its programs."""
    toolset = root / "VC/Tools/MSVC" / version
    for name in ("cl", "lib"):
        stand_in(toolset / f"bin/Hostx64/x64/{name}.exe")
    (root / "VC/Auxiliary/Build").mkdir(parents=True, exist_ok=True)
    (root / "VC/Auxiliary/Build/vcvarsall.bat").write_text("")
    return dos(toolset)


@pytest.fixture
def with_msvc(with_toolkit, project):
    for version in ("10.0.9999.0", "10.0.22621.0"):
        project.write(f"x86/Windows Kits/10/Include/{version}/um/Windows.h", "")
    project.write("x86/Windows Kits/10/Include/10.0.26100.0/ucrt/left-behind.h", "")
    project.write("a.cpp", "")
    with_toolkit.variables.update(dict.fromkeys(["ProgramFiles", "ProgramW6432"], dos(project / "x64 é")))
    with_toolkit.variables["ProgramFiles(x86)"] = dos(project / "x86")
    return with_toolkit


def test_msvc_is_found_and_given_to_nvcc(with_msvc, project):
    def call(*options):
        with_msvc.cukiln("nvcc", "-c", "a.cpp", "-o", "a.obj", *options)
        return project.read("a.obj").decode().splitlines()

    old = install_msvc(project / "x86/Microsoft Visual Studio/2019/BuildTools", "14.9.1")
    usual = install_msvc(project / "x64 é/Microsoft Visual Studio/2022/Community", "14.40.1")
    program, _, headers, libraries = call()
    kit = dos(project / "x86/Windows Kits/10")
    assert program.startswith(usual) and headers.startswith(rf"{usual}\include;{kit}\Include\10.0.22621.0\ucrt;")
    assert libraries.startswith(rf"{usual}\lib\x64;{kit}\Lib\10.0.22621.0\ucrt\x64;")

    elsewhere = install_msvc(project / "elsewhere", "14.44.1")
    stand_in(project / "x86/Microsoft Visual Studio/Installer/vswhere.exe")
    project.write("x86/Microsoft Visual Studio/Installer/installations.txt", dos(project / "elsewhere") + "\r\n")
    assert call()[0].startswith(elsewhere)
    assert call("--cukiln-msvc-root", "x86\\Microsoft Visual Studio\\2019\\BuildTools")[0].startswith(old)

    project.write("long.rsp", " ".join(f"-DNUMBER_{number}" for number in range(3000)))
    assert call("@long.rsp")[1].count("NUMBER_") == 3000


def test_build_with_msvc_chooses_one_runtime(with_msvc, project):
    install_msvc(project / "x64 é/Microsoft Visual Studio/2022/Community", "14.40.1")
    for options, runtime in (([], "-MD"), (["--runtime", "MTd"], "-MTd"), (["-Xcompiler=/MT"], "/MT")):
        with_msvc.cukiln("build", "a.cpp", "-o", "a.obj", *options)
        assert [word for word in project.read("a.obj").decode().split() if word[1:3] in ("MD", "MT")] == [runtime]
    with_msvc.cukiln("build", "a.cpp", "-o", "out/a.lib")
    assert b"lib.exe" in project.read("out/a.lib") and b"a.cpp.obj" in project.read("out/a.lib")
    with_msvc.cukiln("build", "a.cpp", "--arch", "90", "--no-device-link", "-o", "out/a.dll")
    assert b"-DLL" in project.read("out/a.dll")


def test_kernels_need_no_compiler(with_toolkit, project, execute):
    """NVIDIA's Windows NVRTC gives the header that nvcc gives on Linux."""
    shutil.copytree(ROOT / "tests/kernels", project / ODD)
    project.kernels(f"{ODD}/every.cu", "-o", "linux/every.c", "--arch=80,90")
    with_toolkit.cukiln("kernels", f"{ODD}\\every.cu", "-o", "every.lib", "--arch=80,90", "-O2", "-D", "A=1", "-MMD")
    assert project.read("every.h").decode().splitlines() == project.read("linux/every.h").decode().splitlines()
    assert project.read("every.d").startswith(b"every.lib : ")
    project.run(MINGW, "-Wall", "-Werror", "-I.", f"{ODD}/every_main.c", "every.lib", "-o", "app.exe")
    assert execute("app.exe", check=False).returncode == (0 if HAS_GPU else NO_GPU_EXIT_CODE)


@pytest.mark.parametrize("ending", [".c", ".obj"])
def test_kernels_from_windows_leave_out_and_refuse_the_same(with_toolkit, project, ending):
    project.write(
        "k.cu", "#include <cstdint>\nstatic __device__ int hidden;\n__global__ void k(std::int64_t n) { hidden = n; }\n"
    )
    with_toolkit.cukiln("kernels", "k.cu", "-o", "k" + ending, "--arch=90")
    assert b"k_k(cukiln_launch launch, int64_t n)" in project.read("k.h") and b"hidden" not in project.read("k.h")
    project.run(MINGW, "-shared", "k" + ending, "-o", "k.dll")
    for name in ("long", "wchar_t", "long double"):
        project.write("k.cu", f"struct S {{ {name} field; }};\n__global__ void k(S s) {{}}\n")
        assert f"field 'field' of S has the type {name}," in with_toolkit.refusal(
            "kernels", "k.cu", "-o", "k" + ending, "--arch=90"
        )


def test_prepare_and_bundle(with_toolkit, project, execute):
    project.write("main.c", COMPILES)
    project.write("k.cu", "#include <cooperative_groups.h>\n")
    project.make("main.c", "-lcukiln", "-o", "build/app.exe")
    with_toolkit.cukiln("prepare", "k.cu", "-o", "build", "--arch=90")
    assert "is complete" in with_toolkit.cukiln("bundle", "build/app.exe", "-o", "out").stdout
    assert execute("out/app.exe", "k.cu").stdout.strip() == "0"
