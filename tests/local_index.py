"""A Python package index on loopback, with made-up wheels under the names of NVIDIA's."""

import base64
import hashlib
import http.server
import io
import zipfile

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
