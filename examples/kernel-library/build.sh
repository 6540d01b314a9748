#!/bin/sh
# One kernel, in libraries that plain C compilers link with no other option. Arguments go to cukiln.
set -eu
cukiln kernels saxpy.cu -o linux/libsaxpy.a "$@"
gcc -O2 main.c -Ilinux linux/libsaxpy.a -o linux/app
cukiln kernels saxpy.cu -o windows/saxpy.lib "$@"
x86_64-w64-mingw32-gcc -O2 main.c -Iwindows windows/saxpy.lib -o windows/app.exe
