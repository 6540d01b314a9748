"""Winelib DLLs that pass a Windows program's CUDA calls on to the Linux libraries, so that Wine reaches a real GPU.

They prove the program's code and the Windows ABI, not NVIDIA's Windows driver. Calls that take a callback are left out.
"""

import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
PROTOTYPE = re.compile(r"([\w\s*]+?)\b((?:__cuda|cuda|cu[A-Z])\w+)\s*\(([^()]*)\)\s*;")
LIBRARIES = {
    "cudart64_13": ("libcudart.so.13", ["cuda_runtime_api.h", "cuda_profiler_api.h", "registration.h"]),
    "nvcuda": ("libcuda.so.1", ["cuda.h", "older_versions.h"]),
}


def forwarders(headers, include_flags):
    source = "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in headers)
    command = ["gcc", "-E", "-P", "-D__attribute__(x)=", f"-I{HERE}", *include_flags, "-"]
    text = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    lines = {}
    for result, name, parameters in PROTOTYPE.findall(text):
        if "typedef" not in result and "return" not in result and not re.search("Callback|HostFn", parameters):
            names = [re.findall(r"\w+", item)[-1] for item in parameters.split(",") if item.strip() not in ("", "void")]
            lines[name] = (
                f"FORWARD({result.replace('extern', '').strip()}, {name}, ({parameters}), ({', '.join(names)}))"
            )
    return source, lines


def build(folder, include_flags):
    """Write the DLLs into `folder`. Each takes the place of NVIDIA's beside a program."""
    for dll, (library, headers) in LIBRARIES.items():
        includes, lines = forwarders(headers, include_flags)
        source, names = folder / f"{dll}.c", folder / f"{dll}.spec"
        source.write_text(f'{includes}#define LIBRARY "{library}"\n#include "forward.h"\n' + "\n".join(lines.values()))
        names.write_text("".join(f"@ cdecl {name}() bridge_{name}\n" for name in lines))
        compile_command = ["gcc", "-c", "-w", "-O1", "-fPIC", f"-I{HERE}", *include_flags, source]
        subprocess.run([*compile_command, "-o", f"{dll}.o"], cwd=folder, check=True)
        subprocess.run(["winegcc", "-shared", names, f"{dll}.o", "-o", f"{dll}.dll"], cwd=folder, check=True)
        (folder / f"{dll}.dll.so").rename(folder / f"{dll}.dll")
