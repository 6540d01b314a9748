"""libcukiln through ctypes, for scripts that the tests run in processes of their own."""

import ctypes as c
import os
from pathlib import Path

library = c.CDLL(os.environ["LIBCUKILN"])
library.cukiln_message.restype = library.cukiln_program_log.restype = c.c_char_p
NO_COMPILER, COMPILE_ERROR, NOT_FOUND, WRONG_ARGUMENTS, FAILED = range(10003, 10008)


class Launch(c.Structure):
    _fields_ = [("grid", c.c_uint * 3), ("block", c.c_uint * 3), ("stream", c.c_void_p), ("rest", c.c_uint * 6)]


class Argument(c.Structure):
    _fields_ = [("value", c.c_void_p), ("size", c.c_size_t), ("kind", c.c_char)]


class Diagnostic(c.Structure):
    _fields_ = [("file", c.c_char_p), ("line", c.c_int), ("is_error", c.c_int), ("message", c.c_char_p)]


class Failure(Exception):
    pass


def call(name, *arguments):
    status = getattr(library, f"cukiln_{name}")(*(a.encode() if isinstance(a, str) else a for a in arguments))
    if status:
        raise Failure(status, library.cukiln_message().decode())


def fails(status, words, action, *arguments):
    try:
        action(*arguments)
    except Failure as failure:
        assert failure.args[0] == status and words in failure.args[1], failure
    else:
        raise AssertionError("it did not fail")


def has_loaded_nvrtc():
    return "libnvrtc.so" in Path("/proc/self/maps").read_text()


def gpu_ints(count):
    memory = c.c_void_p()
    call("gpu_allocate", c.byref(memory), c.c_size_t(4 * count))
    return memory


def read_ints(memory, count=1):
    values = (c.c_int * count)()
    call("gpu_copy", values, memory, c.c_size_t(4 * count))
    return list(values)


class Program:
    def __init__(self, text=None, name="k.cu", **defines):
        self.handle = c.c_void_p()
        call(
            *(("program_from_file", name) if text is None else ("program_from_text", name, text)), c.byref(self.handle)
        )
        for macro, value in defines.items():
            self.define(macro, str(value))

    def __getattr__(self, name):
        return lambda *arguments: call(f"program_{name}", self.handle, *arguments) or self

    def release(self):
        library.cukiln_program_release(self.handle)

    def refresh(self):
        changed = c.c_int()
        call("program_refresh", self.handle, c.byref(changed))
        return bool(changed.value)

    def diagnostics(self):
        first = c.POINTER(Diagnostic)()
        count = library.cukiln_program_diagnostics(self.handle, c.byref(first))
        return [(d.file.decode(), d.line, d.is_error, d.message.decode()) for d in first[:count]]

    def variable(self, name):
        address, size = c.c_void_p(), c.c_size_t()
        call("program_variable", self.handle, name, c.byref(address), c.byref(size))
        return address

    def kernel(self, name="k"):
        kernel = c.c_void_p()
        call("program_kernel", self.handle, name, c.byref(kernel))

        def launch(*values, threads=1):
            kinds = {c.c_float: b"f", c.c_double: b"f", c.c_int: b"i"}
            arguments = [Argument(c.addressof(v), c.sizeof(v), kinds.get(type(v), b"\0")) for v in values]
            call(
                "kernel_launch",
                kernel,
                Launch((1,), (threads,)),
                (Argument * len(values))(*arguments),
                c.c_size_t(len(values)),
            )

        return launch

    def size(self):
        """Of the one parameter of kernel k. It shows which code a program has, even where no kernel can run."""
        try:
            self.kernel()((c.c_char * 4000)())
        except Failure as failure:
            return int(failure.args[1].split()[-1].rstrip("."))
