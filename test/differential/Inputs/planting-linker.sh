#!/bin/sh
# Links as ptxld does, and then edits the output with the sed script in PLANT.
set -eu
ptxld "$@"
for output; do :; done
sed -E -i "$PLANT" "$output"
