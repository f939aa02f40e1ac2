#!/usr/bin/env bash
# usage: loops-on-cpu.sh FOLDER SEED COUNT
# Compares generated loops at -O3 with those at -O0, on the CPU.

set -euo pipefail
here=$(dirname "$(realpath "$0")")
mkdir -p "$1"
cd "$1"

python3 "$here/../../tools/generate_loops.py" "$2" "$3" >loops.rs
clang -O1 -S -emit-llvm "$here/loops.c" -o main.ll \
  -DKERNELS="$(seq -s ' ' -f 'K(%g)' 0 $(($3 - 1)))"
for level in O0 O3; do
  # rustc optimizes both, since it may assume that the slices do not overlap.
  ptxcc loops.rs -Xrustc -Copt-level=3 -Xrustc -Coverflow-checks=off \
    -Xrustc -Cdebug-assertions=off -arch=sm_90 --allow-undefined \
    "-$level" --emit=llvm-ir -o "$level.ll"
  ptxopt settle-failures "$level.ll" |
    sed -E '/^target |^attributes /d; s/ptx_kernel //; s/ #[0-9]+//' >host.ll
  lli --extra-module=host.ll main.ll >"$level.txt"
done
diff O0.txt O3.txt
tail -n 1 O3.txt
ptxld O3.ll --target-cpu=sm_90 --allow-undefined -O1 -o loops.ptx
ptxas -c -arch=sm_90 loops.ptx -o /dev/null
