#!/bin/sh
# Runs main.ll with the program on standard input, and prints the results.
set -eu
# LLVM's x86 backend loops on some vector code.
opt -passes=scalarizer -o scalar.bc
# The runtime converts 16-bit floats; a CPU's own instructions may flush them.
# lli uses those of AVX whatever -mcpu says.
timeout 60 lli -O0 -mcpu=generic -mattr=-avx --extra-module=scalar.bc \
    --extra-archive="$(clang --rtlib=compiler-rt -print-libgcc-file-name)" main.ll
