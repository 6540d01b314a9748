#!/bin/sh
# C that calls the CUDA runtime, built for Windows by MinGW's own gcc, with no warning.
set -eu
mkdir -p windows
eval "x86_64-w64-mingw32-gcc -Wall -Wextra -Werror timer.c -o windows/app.exe $(cukiln flags --target x86_64-windows-gnu)"
cp "$(cukiln flags --target x86_64-windows-gnu --dlls)" windows/
