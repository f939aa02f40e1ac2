#!/bin/sh
# usage: reuse-object.sh BUILD COMPILER ARGUMENT...
# A compiler launcher that copies the object from BUILD. The precompiled header
# is built, and the driver's files, which include generated headers and Clang's,
# are preprocessed, to try the include paths.
build=$1
shift
for argument; do
  [ "${previous:-}" = -o ] && object=$argument
  previous=$argument
done
built=$build/${object#_deps/ptxforge-build/}
case $object in
*.o) [ -f "$built" ] || exec "$@" ;;
*) exec "$@" ;;
esac
case $object in
*/driver/*) "$@" -E -Wno-unused-command-line-argument || exit ;;
esac
exec cp "$built" "$object"
