"""cukiln sdk, against an index of the test's own and against the real one."""

import base64
import hashlib
import http.server
import io
import signal
import threading
import zipfile

import pytest
from conftest import CUKILN, HELLO, ROOT

WINDOWS = ["--target", "x86_64-windows-gnu"]
METADATA = """Name: cuda-toolkit
Requires-Dist: nvidia-cuda-runtime==13.0.96.*; (sys_platform == 'linux' or sys_platform == 'win32') and extra == 'cudart'
Requires-Dist: nvidia-cublas==13.1.*; (sys_platform == 'linux' or sys_platform == 'win32') and extra == 'cublas'
Requires-Dist: nvidia-cufile==1.0.*; sys_platform == 'linux' and extra == 'cufile'
"""
RUNTIME = "nvidia_cuda_runtime-13.0.96-py3-none-win_amd64.whl"


def wheel(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, text in files.items():
            writer.writestr(name, text)
    return archive.getvalue()


class Index(http.server.ThreadingHTTPServer):
    """Serves wheels to those who log in."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://user:s3cret@127.0.0.1:{self.server_port}/simple"
        self.wheels = {
            "cuda_toolkit-13.0.2-py2.py3-none-any.whl": wheel({"x.dist-info/METADATA": METADATA}),
            "cuda_toolkit-13.1.0rc1-py2.py3-none-any.whl": b"",
            "cuda_toolkit-12.9.1-py2.py3-none-any.whl": b"",
            RUNTIME: wheel({"nvidia/cu13/bin/a.dll": "runtime", "x.dist-info/licenses/License.txt": "terms"}),
            "nvidia_cuda_runtime-13.0.99-py3-none-win_amd64.whl": b"",
            "nvidia_cublas-13.1.0.3-py3-none-win_amd64.whl": wheel({"nvidia/cu13/bin/b.dll": "blas"}),
        }
        self.deliver = lambda name, body: body


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"user:s3cret").decode():
            return self.send_error(401)
        name = self.path.strip("/").rpartition("/")[2]
        if name in self.server.wheels:
            body = self.server.deliver(name, self.server.wheels[name])
        else:
            body = "".join(
                f'<a href="../../files/{file}#sha256={hashlib.sha256(data).hexdigest()}">{file}</a>'
                for file, data in self.server.wheels.items()
                if file.startswith(name.replace("-", "_") + "-")
            ).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(project):
    with Index() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        project.environment.update(CUKILN_HOME=str(project / "home é"), PIP_INDEX_URL=server.url, no_proxy="127.0.0.1")
        yield server
        server.shutdown()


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
