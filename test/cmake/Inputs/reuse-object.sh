#!/bin/sh
# usage: reuse-object.sh BUILD COMPILER ARGUMENT...
# A compiler launcher that copies the object from BUILD. The files that include
# a generated header or Clang's are compiled, to try the include paths.
build=$1
shift
for argument; do
  [ "${previous:-}" = -o ] && object=$argument
  previous=$argument
done
built=$build/${object#_deps/ptxforge-build/}
case $object in
*/Options.cpp.o | */CudaVariables.cpp.o) ;;
*) [ -f "$built" ] && exec cp "$built" "$object" ;;
esac
exec "$@"
