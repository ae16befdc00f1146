#!/bin/sh
# Checks the Python package on a real GPU with PyTorch, CuPy and JAX, and then times it.
#
#   tests/python/run_on_gpu.sh [PROBLEM_LIST]
#
# PYTHON is an interpreter that has the frameworks, SciPy, pytest and Hypothesis. It uses the
# package in build/python where there is one, and otherwise its own.
set -u

root=$(cd "$(dirname "$0")/../.." && pwd)
python=${PYTHON:-python3}
export PYTHONPATH="$root/build/python" XLA_PYTHON_CLIENT_PREALLOCATE=false
"$python" -c 'import wingbeat; wingbeat.Plan(8, device="cuda")' || exit 77

status=0
for framework in torch cupy jax; do
  "$python" -B -m pytest -q -rs -p no:cacheprovider "$root/tests/python/test_$framework.py" || status=1
done
for peer in torch cupy; do
  "$python" "$root/apps/bench/python/compare.py" $peer ${1:+--file "$1"} || status=1
done
exit $status
