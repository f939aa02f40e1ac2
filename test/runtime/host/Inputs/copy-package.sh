#!/bin/sh
# usage: copy-package.sh ROOT FROM TO
# Copies a package of the checkout, whose paths to the project's crates then lead to ROOT.
set -eu
cp -r "$2" "$3"
sed -i -E "s|\"(\.\./)+runtime/|\"$1/runtime/|" "$3/Cargo.toml"
