#!/bin/sh
# usage: build.sh FOLDER host [CASE...]
#        build.sh FOLDER release|dev [CASE...]
#
# Writes FOLDER/CASE.txt, the CPU's answers, or FOLDER/CASE.PROFILE.ptx, which
# rustc links through ptxld with the options in LINK. The default is all cases.
set -eu
inputs=$(cd "$(dirname "$0")" && pwd)
folder=$1 profile=$2
shift 2
[ $# -gt 0 ] || set -- "$inputs"/cases/*.rs
mkdir -p "$folder"
export RUSTC_BOOTSTRAP=1 CASE
sysroot=$(ptxcc --print=sysroot --target-cpu=sm_90)
level=3 debug=0
[ "$profile" = release ] || level=0 debug=2

for case; do
    name=$(basename "$case" .rs)
    CASE=$inputs/cases/$name.rs
    if [ "$profile" = host ]; then
        rustc --edition=2024 "$inputs/host.rs" -o "$folder/host"
        { head -n 1 "$CASE" && "$folder/host"; } >"$folder/$name.txt"
        rm "$folder/host"
    else
        rustc --edition=2024 --crate-type=cdylib --target=nvptx64-nvidia-cuda \
            --sysroot="$sysroot" -Ctarget-cpu=sm_90 -Clinker=ptxld \
            -Clink-args="--verify-memory-model${LINK:+ $LINK}" \
            -Copt-level=$level -Cdebuginfo=$debug \
            "$inputs/device.rs" -o "$folder/$name.$profile.ptx"
    fi
done
