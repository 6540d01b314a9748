#!/bin/sh
# A static library from two files that share device code, linked by a plain C compiler: for Linux, then for Windows.
set -eu
cukiln build saxpy.cu math.cu -O2 -rdc=true -o linux/libsaxpy.a "$@"
eval "gcc main.c -o linux/app $(pkg-config --libs linux/saxpy.pc)"

cukiln build saxpy.cu math.cu -O2 -rdc=true -o windows/saxpy.lib "$@"
cukiln build main.c windows/saxpy.lib -o windows/app.exe
