#!/bin/sh
# usage: build-modules.sh PTXCC ROOT
# Builds in this folder what check_python.py loads.
set -eu
inputs=$(dirname "$0")
"$inputs/copy-package.sh" "$2" "$inputs/launch" sources
# Without the host's half, nothing is needed of a registry.
sed -i '/^\[target/,$d' sources/Cargo.toml
rm sources/build.rs
for module in kernels:Cargo.toml shapes:gpu/shapes.cu talk:gpu/talk.rs maps:gpu/maps.rs; do
  name=${module%:*}
  "$1" "sources/${module#*:}" -arch=sm_90 --manifest="$name.json" -o "$name.ptx"
done
