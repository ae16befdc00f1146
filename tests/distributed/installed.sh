#!/bin/sh
# Installs the libraries, and builds and runs an example against them as a user would.
#
#   installed.sh BUILD
set -eux

here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --component library --prefix "$work/prefix"
cmake -S "$here/../../examples/mpi" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build" --target example_helmholtz
"$here/launch.sh" -n 2 "$work/build/example_helmholtz"
