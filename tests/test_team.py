"""The shared cache against a real nginx, and workers under a real distccd, all on this machine's loopback."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time

import pytest
from conftest import BIN, Project, bare_nvcc

SOURCE = """#include <cstdio>
#include "factor.h"
namespace { __device__ int runs; }
template <int N> __global__ void scale(float* p) { _Pragma("unroll") for (int i = 0; i < 200; ++i) p[i * N] *= FACTOR + p[i]; ++runs; }
int main() { if (!puts("hello")) scale<2><<<1, 1>>>(nullptr); }
"""
TOKEN = "s3cret-token"
NGINX = """daemon off; master_process off; pid {0}/pid; error_log {0}/errors; events {{}}
http {{
  access_log {0}/requests;
  client_body_temp_path {0}/partial; proxy_temp_path {0}/partial; fastcgi_temp_path {0}/partial;
  uwsgi_temp_path {0}/partial; scgi_temp_path {0}/partial;
  server {{
    listen 127.0.0.1:{1}; listen 127.0.0.1:{2} ssl; ssl_certificate {0}/certificate; ssl_certificate_key {0}/key;
    root {0}/data; dav_methods PUT; create_full_put_path on; client_max_body_size 0;
    location /private/ {{ if ($http_authorization != "Bearer {3}") {{ return 401; }} }}
    location /full/ {{ if ($request_method = PUT) {{ return 507; }} }}
    location /slow/ {{ alias {0}/data/open/; limit_rate 100; }}
  }}
}}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(command, port, **options):
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True, **options
    )
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        assert process.poll() is None, f"{command[0]} did not start"
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Server:
    def __init__(self, folder):
        self.folder, self.port, self.secure_port = folder, free_port(), free_port()
        self.url, self.secure_url = f"http://127.0.0.1:{self.port}", f"https://127.0.0.1:{self.secure_port}"

    def entries(self):
        return [path for path in (self.folder / "data").rglob("*") if path.is_file()]

    def requests(self):
        return re.findall(r'"(GET|PUT) ', (self.folder / "requests").read_text())


@pytest.fixture
def server(tmp_path):
    if not (nginx := shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")):
        pytest.skip("needs nginx")
    server = Server(tmp_path / "server")
    (server.folder / "data").mkdir(parents=True)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cache -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*request.split(), "-keyout", "key", "-out", "certificate"], cwd=server.folder, check=True, capture_output=True
    )
    (server.folder / "conf").write_text(NGINX.format(server.folder, server.port, server.secure_port, TOKEN))
    with serving([nginx, "-e", server.folder / "errors", "-c", server.folder / "conf"], server.port):
        yield server


@pytest.fixture
def checkout(tmp_path):
    """A new user, with the same files in another folder and an empty cache."""

    def checkout(name, source=SOURCE, **variables):
        (tmp_path / name).mkdir()
        user = Project(tmp_path / name)
        user.write("src/a.cu", source)
        user.write("include/factor.h", "#define FACTOR 2\n")
        user.environment.update({f"CUKILN_{name}": str(value) for name, value in variables.items()})
        return user

    return checkout


def build(user, *options, check=True):
    """With absolute paths, as CMake gives them. Checks the outputs, and returns the stages that ran and the notices."""
    command = [
        "-c",
        user / "src/a.cu",
        f"-I{user / 'include'}",
        "-arch=sm_90",
        "-MD",
        "-MF",
        "a.d",
        "-o",
        "a.o",
        *options,
    ]
    result = user.cukiln(*command, "--cukiln-explain", "--cukiln-times")
    outputs = user.read("a.o"), user.read("a.d")
    if check:
        user.cukiln(*command, "--cukiln-no-cache")
        assert outputs == (user.read("a.o"), user.read("a.d"))
    assert not list(user.temporary.iterdir())
    user.messages = result.stderr
    stages = {name.split(" for ")[0] for name in re.findall(r": ([^:]*): rebuilt: ", result.stderr)}
    return stages - {"whole command", "fatbinary"}, re.findall("cukiln: note: (.*)", result.stderr)


ALL = {"shared command", "cicc", "ptxas", "host compile"}


def test_a_folder_may_be_spelled_with_escapes(checkout, tmp_path):
    (folder := tmp_path / "café 100%").mkdir()
    assert build(checkout("first", REMOTE_CACHE=folder.as_uri())) == (ALL, [])
    assert build(checkout("second", REMOTE_CACHE=f"file://{folder}")) == (set(), [])


@pytest.mark.parametrize(("kind", "options"), [("http", []), ("https", ["-rdc=true"]), ("folder", ["-O2"])])
def test_another_checkout_compiles_nothing(checkout, server, kind, options):
    address = {
        "http": f"{server.url}/open/",
        "https": f"{server.secure_url}/private",
        "folder": f"file://{server.folder}/data",
    }[kind]
    variables = {"REMOTE_CACHE": address, "REMOTE_CACHE_TOKEN": TOKEN, "REMOTE_CACHE_CA": server.folder / "certificate"}
    assert build(checkout("first", **variables), *options) == (ALL, [])
    second = checkout("the second é", **variables)
    second.environment["PATH"] = f"{second.folder}:{second.environment['PATH']}"
    assert build(second, *options) == (set(), []) and "shared command: reused" in second.messages
    assert build(second, *options, check=False) == (set(), []) and "whole command: reused" in second.messages
    assert all(re.fullmatch("ac/[0-9a-f]{64}", f"{path.parent.name}/{path.name}") for path in server.entries())
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in [*server.entries(), *second.cache.rglob("*")] if path.is_file()
    )


@pytest.mark.parametrize(
    ("name", "text", "stages"),
    [
        ("include/factor.h", "#define FACTOR 3\n", {"shared command", "cicc", "ptxas"}),
        ("src/factor.h", "#define FACTOR 3\n", {"shared command", "cicc", "ptxas"}),
        ("src/a.cu", "// A comment.\n" + SOURCE, {"shared command"}),
    ],
)
def test_a_checkout_that_differs_shares_what_it_can(checkout, server, name, text, stages):
    build(checkout("first", REMOTE_CACHE=server.url), check=False)
    second = checkout("second", REMOTE_CACHE=server.url)
    second.write(name, text)
    assert build(second) == (stages, [])


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SOURCE.replace('"hello"', "__FILE__"), []),
        (SOURCE.replace("++runs;", "printf(__FILE__);"), []),
        (
            "#include <source_location>\n" + SOURCE.replace('"hello"', "std::source_location::current().file_name()"),
            ["-std=c++20"],
        ),
        (SOURCE, ["-g"]),
        (SOURCE, ["-lineinfo"]),
        (SOURCE, ["--cukiln-engine=clang"]),
        ("static __device__ int x; static __global__ void k() { ++x; }", ["-rdc=true", "-w"]),
    ],
)
def test_a_path_that_reaches_the_output_is_each_users_own(checkout, server, source, options):
    first = checkout("first é", source, REMOTE_CACHE=server.url)
    build(first, *options, check=False)
    assert "shared command" in build(checkout("other é", source, REMOTE_CACHE=server.url), *options)[0]
    shutil.rmtree(first.cache)
    assert build(first, *options)[0] <= ({"shared command"} if "-lineinfo" in options else set())


def test_warnings_name_the_users_own_files(checkout, server):
    for name in ("first", "second"):
        user = checkout(name, SOURCE + "void f() { int unused; }\n", REMOTE_CACHE=server.url)
        stages, _ = build(user, check=False)
        assert f"{user / 'src/a.cu'}(6): warning" in user.messages
    assert stages == set()


def test_another_compiler_shares_no_object(checkout, server):
    first, second = (checkout(name, REMOTE_CACHE=server.url) for name in ("first", "second"))
    first.use_bare_nvcc()
    second.use_bare_nvcc()
    build(first, check=False)
    second.write("bin/gcc", f'#!/bin/sh\nexec {shutil.which("gcc")} -fstack-protector-all "$@"\n', executable=True)
    second.environment["PATH"] = f"{second / 'bin'}:{second.environment['PATH']}"
    assert build(second)[0] == {"shared command", "host compile"}


def test_read_only(checkout, server):
    assert build(checkout("reader", REMOTE_CACHE=server.url, REMOTE_CACHE_READ_ONLY=1), check=False) == (ALL, [])
    assert set(server.requests()) == {"GET"}


def assert_one_notice(user, words):
    (notice,) = build(user)[1]
    assert words in notice and TOKEN not in user.messages
    user.write("include/factor.h", "#define FACTOR 4\n")
    assert build(user, check=False)[1] == []


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("http://user:" + TOKEN + "@127.0.0.1:{closed}", "connect"),
        ("{url}/private", "status 401"),
        ("{url}/full", "status 507"),
        ("{url}/slow", "too slow"),
        ("{secure_url}/open", "certificate"),
        ("file:///no/such/folder", "no such folder"),
    ],
)
def test_a_fault_gives_one_notice_and_a_right_build(checkout, server, address, words):
    if "slow" in address:
        build(checkout("first", REMOTE_CACHE=f"{server.url}/open"), check=False)
    assert_one_notice(checkout("user", REMOTE_CACHE=address.format(closed=free_port(), **vars(server))), words)
    assert len(server.requests()) < (12 if re.search("slow|full", address) else 2)


@pytest.mark.parametrize(
    "damage", [lambda data, _: data[:-9], lambda _, other: other, lambda *_: b"<html>Sign in</html>"]
)
def test_damaged_entries_are_built_again(checkout, server, damage):
    build(checkout("first", REMOTE_CACHE=server.url), check=False)
    contents = [path.read_bytes() for path in server.entries()]
    for path, data, other in zip(server.entries(), contents, contents[1:] + contents[:1], strict=True):
        path.write_bytes(damage(data, other))
    assert_one_notice(checkout("second", REMOTE_CACHE=server.url), "damaged")


def test_an_entry_holds_no_name_to_write_to(checkout, server):
    first = checkout("first", REMOTE_CACHE=server.url)
    first.cukiln("-c", "src/a.cu", "-Iinclude", "-o", first / "a.o")
    (first / "a.o").unlink()
    second = checkout("second", REMOTE_CACHE=server.url)
    assert (
        "shared command: reused"
        in second.cukiln("-c", "src/a.cu", "-Iinclude", "-o", second / "a.o", "--cukiln-explain").stderr
    )
    assert (second / "a.o").exists() and not (first / "a.o").exists()


@pytest.mark.parametrize(
    ("address", "words"),
    [("ftp://cache", "has to start with"), ("/a/folder", "file:///"), ("http://cache.invalid", "unencrypted")],
)
def test_bad_settings(checkout, address, words):
    result = checkout("user", REMOTE_CACHE=address, REMOTE_CACHE_TOKEN=TOKEN).cukiln("-c", "src/a.cu", check=False)
    assert result.returncode == 1 and words in result.stderr and TOKEN not in result.stderr


@pytest.fixture
def worker(tmp_path_factory):
    """Starts distccd, and gives its address. `script` runs in place of each job."""
    if not shutil.which("distccd"):
        pytest.skip("needs distcc")
    with contextlib.ExitStack() as running:

        def worker(script=None, **variables):
            folder = running.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            os.chmod(folder, 0o777)  # Under root, distccd becomes another user.
            program = shutil.copy(BIN / "cukiln-worker", folder)
            if script:
                os.rename(program, f"{folder}/real")
                with open(program, "w") as file:
                    file.write(f"#!/bin/sh\n{script}\n")
                os.chmod(program, 0o755)
            with open(f"{folder}/allowed", "w") as file:
                file.write(program + "\n")
            port = free_port()
            environment = {
                **os.environ,
                "DISTCC_CMDLIST": f"{folder}/allowed",
                "CUKILN_CACHE_DIR": folder,
                "TMPDIR": folder,
                **variables,
            }
            command = [
                "distccd",
                "--no-detach",
                "--daemon",
                "--listen=127.0.0.1",
                f"--port={port}",
                "--allow=127.0.0.1",
                "--jobs=4",
                f"--log-file={folder}/log",
            ]
            running.enter_context(serving(command, port, env=environment))
            return f"127.0.0.1:{port}"

        yield worker


@pytest.fixture
def client(checkout):
    def client(workers, source=SOURCE):
        user = checkout("client", source, WORKERS=workers)
        user.environment["DISTCC_DIR"] = str(user.cache.parent)
        return user

    return client


def on_workers(user):
    return set(re.findall(r": (cicc|ptxas|cudafe\+\+|host compile).*on a worker", user.messages))


@pytest.mark.parametrize(
    "options",
    [[], ["-O3", "-rdc=true", "-Xcompiler=-fPIC,-Wall", "--use_fast_math", "-gencode=arch=compute_80,code=sm_80"]],
)
def test_workers_give_the_same_bytes(client, worker, options):
    user = client(f"{worker()} {worker()}")
    assert build(user, *options)[1] == [] and on_workers(user) == {"cicc", "ptxas", "cudafe++", "host compile"}


def test_errors_and_warnings_are_as_they_are_here(client, worker):
    user = client(worker())
    for text in ("__global__ void k() { oops; }", "int f(int unused) { int x; return 1; }"):
        user.write("b.cu", text + "\n")
        there, here = (
            user.cukiln("-c", "b.cu", "-Xcompiler=-Wextra", *more, check=False) for more in ([], ["--cukiln-no-cache"])
        )
        assert there.stderr and (there.stderr, there.returncode) == (here.stderr, here.returncode)


def test_other_options_stay_here(client, worker):
    user = client(worker())
    assert build(user, "-Xcicc=--no-version-ident,-O2", "-Xptxas=-v", "-Xcompiler=-fno-ident")[1] == []
    assert on_workers(user) == {"cudafe++"}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("kill -9 $$", "a worker failed"),
        ("kill -9 $PPID", "a worker failed"),
        ('echo nonsense >"$4"', "middle of a job"),
        (None, "connect"),
    ],
)
def test_a_worker_that_fails(client, worker, script, words):
    assert_one_notice(client(worker(script) if script else f"127.0.0.1:{free_port()}"), words)


def test_a_worker_finds_the_clients_compiler_behind_another(client, worker):
    script = """other=$(mktemp -d); printf '#!/bin/sh\\nexec clang++ "$@"' >"$other/g++"; chmod +x "$other/g++"
PATH=$other:$PATH exec "$(dirname "$0")/real" "$@\""""
    user = client(worker(script))
    assert build(user, "-ccbin", "g++")[1] == [] and "host compile" in on_workers(user)


def test_a_worker_whose_nvcc_is_a_script(client, worker):
    script = f"""nvcc=$(dirname "$0")/nvcc.$$; printf '#!/bin/sh\\nexec {shutil.which("nvcc")} "$@"' >"$nvcc"; chmod +x "$nvcc"
CUKILN_NVCC=$nvcc exec "$(dirname "$0")/real" "$@\""""
    user = client(worker(script))
    assert build(user)[1] == [] and on_workers(user) == {"cicc", "ptxas", "cudafe++", "host compile"}


@pytest.mark.parametrize(("name", "words"), [("nvcc", "it has another"), ("ptxas", "its nvcc does not work")])
def test_a_worker_with_another_toolkit(client, worker, name, words):
    real = bare_nvcc()
    script = f"""root=$(dirname "$0")/$$; mkdir -p "$root/bin" "$root/nvvm/bin"
cp {real} "$root/bin/nvcc"; cp {real.parent}/nvcc.profile "$root/bin"
for tool in bin/ptxas bin/cudafe++ nvvm/bin/cicc; do cp /bin/true "$root/$tool"; done
CUKILN_NVCC=$root/bin/{name} exec "$(dirname "$0")/real" "$@\""""
    user = client(worker(script))
    assert_one_notice(user, words)
    assert on_workers(user) == set()


def test_the_worker_is_no_compiler(project):
    project.write("a.ii", "int main() {}")
    assert project.run(BIN / "cukiln-worker", "-c", "a.ii", "-o", "a.o", "-fplugin=x", check=False).returncode == 1
    project.run(BIN / "cukiln-worker", "-c", "a.ii", "-o", "a.o")
    assert project.read("a.o").startswith(b"cukiln entry")
