#!/bin/sh
# usage: build-cmake-example.sh CMAKE SOURCE_ROOT BUILD_ROOT FOLDER
# Builds examples/cmake against an installed ptxforge, as FOLDER/saxpy.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$1" --install "$3" --prefix "$scratch/prefix" >/dev/null
"$1" -S "$2/examples/cmake" -B "$scratch/build" -G Ninja \
  -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_SKIP_RPATH=ON
"$1" --build "$scratch/build"
mkdir -p "$4"
cp "$scratch/build/saxpy" "$scratch/build/kernels.fatbin" "$4"
