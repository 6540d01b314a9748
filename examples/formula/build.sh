#!/bin/sh
# An app that compiles kernels as it runs, in folders that need only the driver. Arguments go to cukiln build.
set -eu
cukiln build main.cpp -O2 -std=c++17 -lcukiln -o build/formula "$@"
cukiln bundle build/formula -o linux
cukiln build main.cpp -O2 -std=c++17 -lcukiln -o build/formula.exe "$@"
cukiln bundle build/formula.exe -o windows
