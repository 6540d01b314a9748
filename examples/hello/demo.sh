#!/usr/bin/env bash
# usage: demo.sh CUKILN FOLDER
# Compiles hello.cu in FOLDER with nvcc and with cukiln, shows the times, and runs the program.
set -euo pipefail
cukiln=$1
mkdir -p "$2"
cp "$(dirname "$0")/hello.cu" "$2"
cd "$2"
export CUKILN_CACHE_DIR=$PWD/cache
"$cukiln" cache clear

timed() {
  local TIMEFORMAT
  TIMEFORMAT=$(printf '%-34s %%3R s' "$1")
  time "${@:2}" -O3 -c hello.cu -o hello.o
}

nvcc -O3 -c hello.cu -o hello.o # So that neither side pays for reading the toolkit from disk.
timed "nvcc" nvcc
timed "cukiln, nothing cached" "$cukiln" nvcc
sed -i 's/Hello from/Greetings from/' hello.cu
timed "cukiln, after editing the kernel" "$cukiln" nvcc
timed "cukiln, nothing changed" "$cukiln" nvcc

"$cukiln" nvcc -O3 hello.cu -o hello --cukiln-verify
status=0
./hello || status=$?
if ((status == 77)); then
  echo "$PWD/hello is built, but its kernel was not run: this machine has no NVIDIA GPU with a recent driver."
  status=0
fi
exit "$status"
