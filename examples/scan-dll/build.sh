#!/bin/sh
# A DLL that hides Thrust behind a plain C name, and a MinGW C program that calls it through the generated header.
set -eu
cukiln build scan.cu -O2 -o windows/scan.dll "$@"
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror main.c -Iwindows -Lwindows -lscan -o windows/app.exe
