#!/bin/sh
# Installs the libraries, and builds and runs examples against them as a user would.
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

libraries=$(dirname "$(find "$work/prefix" -name libwingbeat_mpi.so)")
# shellcheck disable=SC2046
mpicc -std=c99 "$here/../../examples/mpi/impulse.c" -o "$work/impulse" -Wl,-rpath,"$libraries" \
  $(PKG_CONFIG_PATH="$libraries/pkgconfig" pkg-config --cflags --libs wingbeat-mpi) -lm
"$here/launch.sh" -n 2 "$work/impulse"
