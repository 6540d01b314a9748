"""Each build system builds its example, then has nothing to do, then rebuilds after a header edit."""

import json
import os
import re
import shutil
import sys
import time
import xml.etree.ElementTree as xml

import pytest
from conftest import BIN, CUKILN, HAS_GPU, MINGW, NO_GPU_EXIT_CODE, ROOT, needs_gpu, needs_program

PREFIX = BIN.parent
TOOLCHAIN = PREFIX / "lib/cmake/cukiln/windows.cmake"
NEW_CMAKE = os.path.join(os.path.dirname(sys.executable), "cmake")
DOTNET = ROOT / "build/tools/lib/dotnet/dotnet"
needs_dotnet = pytest.mark.skipif(not DOTNET.exists(), reason="needs conda-forge's dotnet-sdk")


@pytest.fixture(autouse=True)
def odd_folder(project, tmp_path):
    project.folder = project.folder.rename(tmp_path / "my café")
    (tmp_path / "spare").mkdir()
    project.environment["PATH"] = f"{project.environment['PATH']}:{os.path.dirname(sys.executable)}"  # For Meson.
    # These tools leave files in TMPDIR, and keep caches in HOME.
    project.environment.update(
        TMPDIR=str(tmp_path / "spare"), GOCACHE=str(ROOT / "build/go-cache"), DOTNET_CLI_HOME=str(tmp_path)
    )
    project.environment.update(
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
        DOTNET_NOLOGO="1",
        DOTNET_CLI_TELEMETRY_OPTOUT="1",
        DOTNET_GENERATE_ASPNET_CERTIFICATE="false",
        NUGET_PACKAGES=str(tmp_path / "nuget"),
        MSBUILDDISABLENODEREUSE="1",
    )


def copy_example(project, name):
    shutil.copytree(ROOT / "examples" / name, project.folder, dirs_exist_ok=True)


def assert_prints(result, number):
    if HAS_GPU:
        assert float(result.stdout) == number
    else:
        assert result.returncode in (1, NO_GPU_EXIT_CODE) and "no usable GPU" in result.stderr, result


def assert_incremental(project, build, product, run, stamp=lambda path: path.stat().st_mtime_ns):
    build()
    assert_prints(run(), 42)
    first, before = project.read(product), stamp(project / product)
    build()
    assert stamp(project / product) == before
    time.sleep(1.1)  # setuptools compares whole seconds.
    project.write("factor.h", "#define FACTOR 3.0f\n")
    build()
    assert project.read(product) != first
    assert_prints(run(), 63)


@pytest.mark.parametrize(
    ("name", "setup", "command", "product"),
    [
        ("make", "true", "make -j2", "app"),
        ("meson", "meson setup build --native-file cukiln.ini", "meson compile -C build", "build/app"),
        pytest.param("cargo", "true", "cargo build --offline", "target/debug/app", marks=needs_program("cargo")),
        ("cmake", "cmake -B build -G Ninja", "cmake --build build --target dist", "build/dist-folder/app"),
        ("cmake", "cmake -B build", "cmake --build build", "build/app"),
        (
            "cmake",
            f"cmake -B build -G Ninja --toolchain {TOOLCHAIN}",
            "cmake --build build --target dist",
            "build/dist-folder/app.exe",
        ),
    ],
)
def test_example(project, execute, name, setup, command, product):
    copy_example(project, name)
    project.run(*setup.split())
    assert_incremental(project, lambda: project.run(*command.split()), product, lambda: execute(product, check=False))
    assert "miss" in project.run(CUKILN, "cache").stdout


@needs_program("go")
def test_cgo_for_windows(project, execute):
    def build():
        project.run("go", "generate")
        project.run("go", "build", env={"GOOS": "windows", "CGO_ENABLED": "1", "CC": MINGW})

    copy_example(project, "cgo")
    # Go touches a program that it finds up to date.
    assert_incremental(
        project, build, "app.exe", lambda: execute("app.exe", check=False), lambda path: path.stat().st_ino
    )


def test_python_extension(project):
    def build():
        project.run(sys.executable, "setup.py", "build_ext", "--build-lib=.")

    copy_example(project, "python-extension")
    build()
    product = next(project.folder.glob("app.*.so")).name
    assert_incremental(
        project,
        build,
        product,
        lambda: project.run(sys.executable, "-c", "import app; print(app.scale(21))", check=False),
    )


@needs_gpu
def test_pytorch_extension(project):
    pytest.importorskip("torch")
    project.folder = project.folder.rename(project.folder.with_name("plain"))  # PyTorch does not quote paths.
    copy_example(project, "pytorch-extension")
    environment = {"PYTORCH_NVCC": "cukiln-nvcc", "TORCH_EXTENSIONS_DIR": str(project / "build")}
    assert_prints(project.run(sys.executable, "run.py", env=environment), 42)
    assert re.search(r"retried: 0 files.*cicc", project.run(CUKILN, "cache").stdout, re.DOTALL)


UNCHANGED_PROJECT = """cmake_minimum_required(VERSION 4.4)
project(app LANGUAGES {languages})
find_package(CUDAToolkit REQUIRED)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(parts STATIC scale.cu)
target_compile_features(parts PUBLIC cuda_std_17)
add_library(api SHARED api.cu)
target_link_libraries(api PRIVATE parts)
add_executable(app main.{ending})
target_link_libraries(app PRIVATE api CUDA::cudart)
"""


@pytest.mark.parametrize(
    ("cmake", "option", "generator", "languages", "ending", "product"),
    [
        ("cmake", f"--toolchain={TOOLCHAIN}", "Ninja", "CXX CUDA", "cpp", "libapi.dll"),
        ("cmake", f"--toolchain={TOOLCHAIN}", "Unix Makefiles", "CUDA", "cu", "libapi.dll"),
        (NEW_CMAKE, f"--toolchain={TOOLCHAIN}", "Ninja", "CUDA CXX", "cpp", "libapi.dll"),
        (NEW_CMAKE, f"-DCMAKE_CUDA_COMPILER={BIN}/cukiln-nvcc", "Unix Makefiles", "CXX CUDA", "cpp", "libapi.so"),
    ],
)
def test_unchanged_cmake_project(project, execute, cmake, option, generator, languages, ending, product):
    project.write("CMakeLists.txt", UNCHANGED_PROJECT.format(languages=languages, ending=ending))
    project.write("factor.h", "#define FACTOR 2.0f\n")
    project.write("scale.cu", '#include "factor.h"\n__device__ float scale(float x) { return FACTOR * x; }\n')
    project.write(
        "api.cu",
        "__device__ float scale(float);\n__global__ void k(float* p) { *p = scale(21); }\nvoid run(float* p) { k<<<1, 1>>>(p); }\n",
    )
    project.write(
        f"main.{ending}",
        """#include <cuda_runtime_api.h>
#include <iostream>
void run(float*);
int main() {
    void* p; float x;
    if (cudaMalloc(&p, 4)) return std::cerr << "no usable GPU", 77;
    run((float*)p), cudaMemcpy(&x, p, 4, cudaMemcpyDefault), std::cout << x;
}""",
    )
    project.run(
        cmake, "-B", "build", "-G", generator, option, "-DCMAKE_CUDA_ARCHITECTURES=90", "-DCMAKE_BUILD_TYPE=Release"
    )

    def run():
        if product.endswith(".so"):
            return execute("build/app", check=False)
        project.run(CUKILN, "bundle", "build/app.exe", "-o", folder := f"out{time.time_ns()}")
        assert not any(name.startswith(("libstd", "libwin", "libgcc")) for name in os.listdir(project / folder))
        return execute(f"{folder}/app.exe", check=False)

    assert_incremental(project, lambda: project.run(cmake, "--build", "build"), f"build/{product}", run)


@needs_program("clangd-22")
def test_clangd(project):
    project.write(
        "CMakeLists.txt",
        'cmake_minimum_required(VERSION 4.4)\nproject(a CUDA CXX)\nadd_library(a a.cu b.cpp)\ntarget_compile_definitions(a PRIVATE N=4)\ntarget_include_directories(a PRIVATE "my headers")\n',
    )
    project.write("my headers/k.cuh", "__global__ void k(__half* p) { p[threadIdx.x] = __shfl_sync(~0u, *p, N); }\n")
    project.write("a.cu", "#include <cuda_fp16.h>\n#include <k.cuh>\nvoid f() { k<<<1, N>>>(nullptr); }\n")
    project.write("b.cpp", "")
    project.run(
        "cmake",
        "-B",
        "build",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "-DCMAKE_CUDA_ARCHITECTURES=80;90",
        f"-DCMAKE_CUDA_COMPILER={BIN}/cukiln-nvcc",
    )
    check = ["clangd-22", "--check=a.cu", "--check-locations=false"]
    assert project.run(*check, check=False).returncode != 0
    for arguments in (["a.cu", "-DN=4", "-Imy headers"], ["build/compile_commands.json"]):
        project.run(CUKILN, "clangd", *arguments)
        project.run(*check)
    assert (
        json.loads(project.read("compile_commands.json"))[1]
        == json.loads(project.read("build/compile_commands.json"))[1]
    )
    project.write("a.cu", "__global__ void k() { oops; }\n")
    assert "oops" in project.run(*check, check=False).stderr
    for name, words in (
        ("compile_commands.json", "both an input and the output"),
        (project.write("bad.json", "[{"), "not a compilation database"),
    ):
        assert words in project.run(CUKILN, "clangd", name, check=False).stderr


def msbuild(project, *arguments, **options):
    properties = [f"-p:VCTargetsPath={ROOT}/tests/stand_in_vc", f"-p:CukilnRoot={PREFIX}"]
    return project.run(DOTNET, "msbuild", "app.vcxproj", "-tl:off", *properties, *arguments, **options)


@needs_dotnet
def test_msbuild_builds_cleans_and_points_at_errors(project, execute):
    copy_example(project, "msbuild")
    assert_incremental(project, lambda: msbuild(project), "app.exe", lambda: execute("app.exe", check=False))
    msbuild(project, "-t:Clean")
    assert [path.name for path in (project / "obj").iterdir()] == ["main.o"]
    project.write("scale.cu", "__global__ void run() {\n oops; }\n")
    assert re.search(
        r"scale\.cu\(2\): error : identifier \"oops\".*\[.*app.vcxproj\]", msbuild(project, check=False).stdout
    )


@needs_dotnet
def test_msbuild_takes_the_cpp_settings(project):
    def write_project(runtime):
        settings = f"""<RuntimeLibrary>{runtime}</RuntimeLibrary><AdditionalIncludeDirectories>my headers</AdditionalIncludeDirectories>
            <PreprocessorDefinitions>TEXT="a b";%(PreprocessorDefinitions)</PreprocessorDefinitions><LanguageStandard>stdcpp20</LanguageStandard>"""
        text = (
            (ROOT / "examples/msbuild/app.vcxproj")
            .read_text()
            .replace("<RuntimeLibrary>MultiThreaded</RuntimeLibrary>", settings)
        )
        project.write("app.vcxproj", text.replace('CukilnKernels Include="scale.cu"', 'CukilnCompile Include="a.cpp"'))

    for folder in ("VC/Tools/MSVC/14.40.1/include", "Windows Kits/10/Include/10.0.1.0"):  # Stand-ins for Microsoft's.
        (project / "msvc" / folder).mkdir(parents=True)
    project.environment["CUKILN_MSVC_ROOT"] = str(project / "msvc")
    project.write("my headers/a.h", "static_assert(sizeof TEXT == 4 && __cplusplus >= 202002L);\n")
    project.write("a.cpp", "#include <a.h>\nint f() { return 1; }\n")
    for runtime, library in (("MultiThreaded", b"libcmt"), ("MultiThreadedDebugDLL", b"msvcrtd")):
        write_project(runtime)
        inputs = json.loads(msbuild(project, "-t:CukilnBuild", "-getItem:Link").stdout)["Items"]["Link"]
        assert re.findall(rb"DEFAULTLIB:(\w*(?:cmt|crt)\w*)", project.read(inputs[0]["Identity"])) == [library]
        assert inputs[1]["Identity"].endswith("cudart.lib") and os.path.exists(inputs[1]["Identity"])
    project.write("my headers/a.h", "\noops\n")
    assert re.search(r"a\.h\(2,1\): error .*oops", msbuild(project, "-t:CukilnBuild", check=False).stdout)


def test_property_page_names_what_the_rules_read():
    rules = (PREFIX / "share/cukiln/msbuild/cukiln.targets").read_text()
    names = {
        item.get("Name")
        for item in xml.parse(PREFIX / "share/cukiln/msbuild/cukiln.xml").iter()
        if item.tag.endswith("Property")
    }
    assert len(names) == 3 and all(f"_CukilnJob.{name})" in rules for name in names)


@needs_dotnet
def test_nuget_package_brings_the_rules(project, packages):
    copy_example(project, "msbuild")
    (project / "app.vcxproj").unlink()
    project.write(
        "app.csproj",
        """<Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework><NuGetAudit>false</NuGetAudit></PropertyGroup>
        <ItemGroup><PackageReference Include="cukiln" Version="*" /><CukilnKernels Include="scale.cu" Architectures="90" /></ItemGroup></Project>""",
    )
    project.run(DOTNET, "restore", "--source", packages)
    project.run(DOTNET, "msbuild", "-t:CukilnBuild")
    assert b"scale_run" in project.read("cukiln/scale.lib") and list(
        project.folder.parent.glob("nuget/cukiln/*/tools/cukiln.exe")
    )
