#!/bin/sh
# usage: by-rustc.sh SOURCE OUTPUT [RUSTC-ARG...]
# Builds for sm_90 with rustc's own optimizer, and ptxld as its linker.
set -eu
source=$1 output=$2
shift 2
compile() {
    RUSTC_BOOTSTRAP=1 rustc --edition=2024 -O --target=nvptx64-nvidia-cuda -Ctarget-cpu=sm_90 \
        --sysroot="$(ptxcc --print=sysroot --target-cpu=sm_90)" "$@"
}
crate=$(dirname "$output")/libptxforge.rlib
compile "$(ptxcc --print=crate-path)/src/lib.rs" --crate-name=ptxforge --crate-type=rlib -o "$crate"
compile "$source" --crate-type=cdylib --extern=ptxforge="$crate" -Clinker=ptxld -Wlinker-messages \
    -Zmir-enable-passes=-JumpThreading -o "$output" "$@"
