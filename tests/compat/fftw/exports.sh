#!/bin/sh
# The drop-in exports every public name of the real FFTW's libraries, and no other but what it lends
# to the MPI drop-in and the types that it shares with the library. It links none of them.
#
#   exports.sh DROP_IN FFTW_HEADER FFTW_LIBRARY...
set -eu
export LC_ALL=C

drop_in=$1
header=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
exported() { nm --dynamic --defined-only --just-symbols "$@" | sort -u; }

# The libraries export their internals too. Public are the header's names, and Fortran's.
exported "$@" >"$work/all"
cc -E "$header" | grep -oE '\bfftwf?_\w+' | sort -u | comm -12 - "$work/all" >"$work/c"
# copy_plan is newer than some FFTWs.
printf '%s\n' fftw_copy_plan fftwf_copy_plan dfftw_copy_plan_ dfftw_copy_plan__ \
  sfftw_copy_plan_ sfftw_copy_plan__ >>"$work/c"
grep -E '^[ds]fftw_' "$work/all" | sort -u - "$work/c" >"$work/public"

types='_ZTIN8wingbeat(5Error|15InvalidArgument|11OutOfMemory|8Executor)(B6libcxx)?E$'
exported "$drop_in" | grep -Ev "^(_ZNK?8wingbeat4fftw|$types)" | diff "$work/public" -
exported "$drop_in" | grep _ZTIN8wingbeat15InvalidArgument
echo "$(wc -l <"$work/public") names"
if readelf --dynamic "$drop_in" | grep NEEDED | grep fftw; then exit 1; fi
