#!/bin/sh
# usage: build.sh FOLDER SEED STEPS GPU
#
# Generates a program in FOLDER, runs it on the CPU, and links it for GPU as
# O0.ptx and O3.ptx.
set -eu
inputs=$(cd "$(dirname "$0")" && pwd)
python3 "$inputs/../../tools/generate.py" "$2" "$3" "$1"
cd "$1"
"$inputs/on-cpu.sh" <reference.ll >cpu.bin
for level in O0 O3; do
    ptxld --verify-memory-model program.ll kernel.ll --target-cpu="$4" -$level -o $level.ptx
done
