#!/bin/sh
# Installs the libraries, and builds and runs the Fortran examples and tests against them.
#
#   installed.sh BUILD [SANITIZERS]
set -eux

here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --component library --prefix "$work/prefix" >/dev/null
cmake -S "$here" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix" \
  -DCMAKE_Fortran_FLAGS="-std=f2018 -Wall -Wextra -Wpedantic -Werror -fcheck=bounds ${2:+-fsanitize=$2}"
cmake --build "$work/build"

cd "$work/build"
examples/example_derivative
./plan_test
# Without `stat`, a failure stops the program and says why.
if ./plan_test unchecked 2>stopped; then exit 1; fi
grep 'wingbeat: .*too short' stopped

if [ -e distributed_test ]; then
  "$here/../../distributed/launch.sh" -n 3 ./distributed_test
  "$here/../../distributed/launch.sh" -n 4 examples/example_plane_wave | grep 'the peak:  1.000'
fi
