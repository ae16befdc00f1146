#!/bin/sh
# A C and a Fortran program, as their users would bring them to an installed MPI drop-in.
#
#   users.sh BUILD LIBDIR FFTW_INCLUDE_FOLDER FFTW_MPI_LIBRARY
set -eux
export LC_ALL=C

here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake --install "$1" --component library --prefix first >/dev/null
mv first prefix
libraries=$work/prefix/$2
drop_in=$libraries/libwingbeat_fftw3_mpi.so
launcher=$here/../../../distributed/launch.sh
launch() { "$launcher" -n 2 env "$@"; }
compile() { mpicc -std=c99 -Wall -Wextra -Wpedantic -Werror "$here/user.c" "$@" -lm; }
agrees() {
  "$launcher" -n 2 env "$@" >actual 2>errors
  diff expected actual
  test "$(cat errors)" = Wingbeat
}

# It has the functions of FFTW's header and their Fortran forms, and besides only the types of error
# that it shares with the library. It links no FFTW.
errors='^_ZTIN8wingbeat(5Error|15InvalidArgument|11OutOfMemory)(B6libcxx)?E$'
exported() { nm --dynamic --defined-only --just-symbols "$1" | grep -Ev "$errors" | sort; }
exported "$4" >all
mpicc -E "$3/fftw3-mpi.h" | grep -oE '\bfftw_mpi_\w+' | sed 'p; s/$/_f03/' | sort -u | comm -12 - all |
  sed 'p; s/^fftw/fftwf/' | sort >public
exported "$drop_in" | diff public -
if readelf --dynamic "$drop_in" | grep NEEDED | grep '\[libfftw'; then exit 1; fi

compile -o real -lfftw3_mpi -lfftw3
launch ./real >expected
grep -x 'the peak: 60.000000' expected
agrees LD_PRELOAD="$drop_in" WINGBEAT_FFTW_LOG=log ./real
test "$(grep -c 'planned: .*:ranks=2$' log) $(wc -l <log)" = '4 4'
agrees LD_LIBRARY_PATH="$libraries/wingbeat/fftw" ./real
if [ -x "$1/bin/wingbeat" ]; then
  launch "$1/bin/wingbeat" run --mpi -- ./real 2>&1 | grep 'took 2 plans from FFTW'
fi

flags="$(PKG_CONFIG_PATH="$libraries/pkgconfig" pkg-config --cflags --libs wingbeat_fftw3_mpi) -Wl,-rpath,$libraries"
# shellcheck disable=SC2086
compile -o linked $flags -H 2>&1 | grep wingbeat/fftw/fftw3-mpi.h
agrees ./linked

# With FFTW ahead, its fftw_execute would get our plans.
# shellcheck disable=SC2086
compile -o mixed -lfftw3 $flags
launch ./mixed 2>&1 | grep 'link or preload Wingbeat ahead of FFTW'

mpifort -I"$3" "$here/user.f90" -o fortran -lfftw3_mpi -lfftw3f_mpi -lfftw3 -lfftw3f
launch LD_PRELOAD="$drop_in" WINGBEAT_FFTW_LOG=preloaded ./fortran
test "$(grep -c planned preloaded)" = 6

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES Fortran)
find_package(wingbeat REQUIRED COMPONENTS fftw3_mpi)
add_executable(user "$here/user.f90")
target_compile_options(user PRIVATE -std=f2008 -Wall -Werror)
target_link_libraries(user PRIVATE wingbeat::fftw3_mpi)
END
cmake -S . -B build -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build build
launch WINGBEAT_FFTW_LOG=relinked build/user
test "$(grep -c planned relinked)" = 6
