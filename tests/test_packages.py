"""Each package, unpacked or installed outside the checkout, builds hello-world and a program that links libcukiln."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import BIN, CUKILN, HELLO, ROOT


def assert_works(project, prefix, *wrapper):
    project.write("hello.cu", HELLO)
    project.write("main.c", "#include <cukiln/cukiln.h>\nint main(void) { return *cukiln_message(); }\n")
    assert project.run(*wrapper, prefix / "bin/cukiln", "run", "hello.cu").stdout == "hello\n"
    project.run(*wrapper, prefix / "bin/cukiln", "build", "main.c", "-lcukiln", "-o", "app")
    assert str(prefix) in project.run("ldd", "app").stdout and project.run("./app")
    assert (prefix / "share/man/man1/cukiln.1").exists() and (prefix / "lib/cmake/cukiln/cukilnConfig.cmake").exists()


def pip_install(project, source, **options):
    project.run(sys.executable, "-m", "venv", "--without-pip", "venv")
    project.run(sys.executable, "-m", "pip", "--python", "venv/bin/python", "install", source, **options)
    return project / "venv"


def test_cmake_install(project):
    project.run("cmake", "--install", BIN.parent, "--prefix", project / "my é")
    assert_works(project, project / "my é")


def test_archive(project, packages):
    shutil.unpack_archive(next(packages.glob("*.tar.gz")), project.folder)
    prefix = next(project.folder.glob("cukiln-*")).rename(project / "moved")
    assert_works(project, prefix)
    project.run(
        prefix / "bin/cukiln", "prepare", project.write("k.cu", "__global__ void k() {}"), "-o", ".", "--arch=90"
    )


def test_windows_archive(project, packages, execute):
    shutil.unpack_archive(next(packages.glob("*.zip")), project.folder)
    prefix = next(project.folder.glob("cukiln-*"))
    assert (
        execute(prefix / "bin/cukiln.exe", "--version").stdout.split()
        == project.run(CUKILN, "--version").stdout.split()
    )
    assert all(
        (prefix / name).exists()
        for name in ("bin/cukiln-nvcc.exe", "lib/windows/cukiln.lib", "include/cukiln/cukiln.h")
    )


def test_deb(project, packages):
    deb = next(packages.glob("*.deb"))
    assert re.search(r"g\+\+.*libc6", project.run("dpkg-deb", "--field", deb, "Depends").stdout)
    project.run(
        "dpkg",
        "--root",
        project / "root",
        "--force-depends,bad-path,not-root,script-chrootless",
        "--log=/dev/null",
        "--install",
        deb,
    )
    assert_works(project, project / "root/usr")


def test_wheel_where_no_toolkit_is_installed(project, packages):
    prefix = pip_install(project, next(packages.glob("*.whl")))
    hide = '[ ! -d /usr/local/cuda ] || mount -t tmpfs none /usr/local/cuda || exit; exec "$@"'
    bare = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        hide,
        "sh",
        "env",
        "-u",
        "CUDA_HOME",
        "-u",
        "CUDA_PATH",
        "-u",
        "CUKILN_NVCC",
        "PATH=/usr/bin:/bin",
        f"CUKILN_HOME={project / 'home'}",
    ]
    if subprocess.run([*bare, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace, to hide the installed toolkit")
    assert "cukiln sdk fetch" in project.run(*bare, prefix / "bin/cukiln", "doctor", check=False).stdout
    project.run(*bare, prefix / "bin/cukiln", "sdk", "fetch", "13.0")
    assert_works(project, prefix, *bare)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the git repository")
def test_pip_builds_from_a_git_address(project):
    """It clones, configures, links and installs the last commit. To save minutes, a stand-in for a compiler cache
    hands over each object that this build has, and the compiler makes any other."""
    reuse = f"""#!/bin/sh
        for word; do [ "$before" = -o ] && output=$word; before=$word; done
        [ -e {shlex.quote(str(BIN.parent))}/"$output" ] || exec "$@"
        cp {shlex.quote(str(BIN.parent))}/"$output" "$output"
        """
    launcher = {"CMAKE_CXX_COMPILER_LAUNCHER": str(project.write("reuse", reuse, executable=True))}
    assert_works(project, pip_install(project, f"git+file://{ROOT}", env=launcher))


def commands():
    return re.findall(
        r"^  (\w+) ", subprocess.check_output([CUKILN, "--help"], text=True).split("Subcommands:")[1], re.MULTILINE
    )


def test_each_command_has_an_example_in_its_help_and_in_the_man_page(project):
    page = project.run(
        "groff", "-man", "-Tascii", "-ww", "-rLL=200n", "-P-cbou", BIN.parent / "share/man/man1/cukiln.1"
    )
    assert page.stderr == "" and len(commands()) > 12
    for command in commands():
        example = re.search(
            r"Example: (.*)", project.run(CUKILN, command, "--cukiln-help" if command == "nvcc" else "--help").stdout
        )
        assert example and example[1] in " ".join(page.stdout.split()), command


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("bu", "build bundle"),
        ("sdk f", "fetch"),
        ("sdk fetch 13 --w", "--with"),
        ("kernels a.cu --pre", "--prefix"),
        ("build --engine c", "clang"),
        ("build a", ""),
    ],
)
def test_completion(project, line, choices):
    script = f'eval "$({CUKILN} --completion)"; COMP_WORDS=(cukiln {line}); COMP_CWORD={len(line.split())}; _cukiln; echo "${{COMPREPLY[*]}}"'
    assert project.run("bash", "-c", script).stdout.strip() == choices
