"""cukiln sdk, against an index of the test's own and against the real one."""

import signal
import threading

import pytest
from conftest import CUKILN, HELLO, ROOT
from local_index import RUNTIME, wheel

WINDOWS = ["--target", "x86_64-windows-gnu"]


def files_in(project):
    return {
        str(path.relative_to(project / "home é/sdk")) for path in (project / "home é/sdk").rglob("*") if path.is_file()
    }


def test_fetch_add_list_and_remove(project, index):
    assert project.run(CUKILN, "sdk", "list", "--available").stdout.split() == [
        "12.9",
        "windows",
        "13.0",
        "linux,",
        "windows",
    ]
    assert RUNTIME in project.run(CUKILN, "sdk", "fetch", *WINDOWS).stderr
    assert RUNTIME not in project.run(CUKILN, "sdk", "fetch", "--with", "cublas", "13", *WINDOWS).stderr
    names = ["bin/a.dll", "bin/b.dll", "licences/nvidia-cuda-runtime/License.txt", "parts/cublas", "parts/cudart"]
    assert files_in(project) == {f"13.0-windows/{name}" for name in names}
    assert "13.0-windows: cublas, cudart" in project.run(CUKILN, "sdk").stdout
    project.run(CUKILN, "sdk", "remove", "13.0", *WINDOWS)
    assert not files_in(project) and "No toolkit" in project.run(CUKILN, "sdk").stdout


def test_index_from_pips_configuration(project, index):
    config = project.write("pip.conf", f"\ufeff[global]\r\nindex_url = {index.url}/\r\n[search]\r\nindex-url = x\r\n")
    project.run(CUKILN, "sdk", "fetch", *WINDOWS, env={"PIP_INDEX_URL": "", "PIP_CONFIG_FILE": str(config)})
    assert "13.0-windows/bin/a.dll" in files_in(project)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fetch", "14"], "It has: 12.9, 13.0"),
        (["fetch", "12.9"], "have no nvcc"),
        (["fetch", "latest"], "not a CUDA version"),
        (["fetch", "--with", "cufile", *WINDOWS], "It has: cublas, cudart."),
        (["remove", "13.0"], "has not been fetched"),
    ],
)
def test_bad_input(project, index, arguments, message):
    result = project.run(CUKILN, "sdk", *arguments, check=False)
    assert result.returncode != 0 and message in result.stderr and not files_in(project)


@pytest.mark.parametrize("fault", ["checksum", "outside its folder", "not a whole zip", "401"])
def test_a_bad_download_leaves_nothing(project, index, fault):
    if fault == "checksum":
        index.deliver = lambda name, body: body[:-1] if name == RUNTIME else body
    elif fault == "401":
        project.environment["PIP_INDEX_URL"] = index.url.replace("user", "other")
    else:
        index.wheels[RUNTIME] = wheel({"nvidia/cu13/../../../x": ""}) if "outside" in fault else b"text"
    result = project.run(CUKILN, "sdk", "fetch", *WINDOWS, check=False)
    assert result.returncode != 0 and fault in result.stderr and "s3cret" not in result.stderr
    assert not files_in(project)


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_fetch(project, index, interrupt):
    asked, released = threading.Event(), threading.Event()

    def stall(name, body):
        if "cublas" in name:
            asked.set()
            released.wait(60)
        return body

    index.deliver = stall
    process = project.start(CUKILN, "sdk", "fetch", "--with", "cublas", *WINDOWS)
    assert asked.wait(60)
    process.send_signal(interrupt)
    process.communicate()
    released.set()
    assert process.returncode == -interrupt and "No toolkit" in project.run(CUKILN, "sdk").stdout
    assert interrupt == signal.SIGKILL or not files_in(project)
    project.run(CUKILN, "sdk", "fetch", "--with", "cublas", *WINDOWS)
    assert "13.0-windows/bin/b.dll" in files_in(project)


def test_a_cross_build_without_an_index_says_what_to_do(project, index):
    project.write("a.cu", HELLO)
    result = project.make("a.cu", "-o", "a.exe", check=False, env={"PIP_INDEX_URL": index.url.replace("user", "other")})
    assert result.returncode != 0 and "cukiln sdk fetch 13.0 --target x86_64-windows-gnu" in result.stderr


def test_the_newest_real_toolkit_builds(project):
    project.write("a.cu", HELLO)
    version = project.run(CUKILN, "sdk", "fetch").stdout.split()[1]
    project.write(
        "version.cu", f"static_assert(__CUDACC_VER_MAJOR__ == {version.replace('.', ' && __CUDACC_VER_MINOR__ == ')});"
    )
    project.make("a.cu", "version.cu", "--toolkit", version, "-rdc=true", "-dlto", "-o", "app")
    assert project.run("./app").stdout == "hello\n"
    nvcc = {"CUKILN_NVCC": f"{project.environment['CUKILN_HOME']}/sdk/{version}-linux/bin/nvcc"}
    assert "host compile" in project.build("-c", "a.cu", "--cukiln-verify", env=nvcc)
    project.make(ROOT / "bench/hosts/thrust.cu", "--toolkit", version, "-o", "app.exe")
