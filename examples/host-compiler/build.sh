#!/bin/sh
# Any host compiler, with no further option. CXX names it; the default is Intel's.
set -eu
cukiln build which.cu -ccbin "${CXX:-icpx}" -o linux/app "$@"
