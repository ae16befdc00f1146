#!/bin/bash
# Checks the Python package on a real GPU with PyTorch, CuPy and JAX, and then times it. It fails
# where any of the four is missing, or sees no GPU.
#
#   tests/python/run_on_gpu.sh [PROBLEM_LIST]
#
# PYTHON is an interpreter that has the frameworks, SciPy, pytest and Hypothesis. It uses the
# package in build/python where there is one, and otherwise its own.
set -u

root=$(cd "$(dirname "$0")/../.." && pwd)
python=${PYTHON:-python3}
export PYTHONPATH="$root/build/python:$root/tests/python" WINGBEAT_TEST_GPU=1
export XLA_PYTHON_CLIENT_PREALLOCATE=false
"$python" -c 'import wingbeat; wingbeat.Plan(8, device="cuda")' || exit 1

status=0
check() { "$python" -B -m pytest -q -rs -p no:cacheprovider "$root/tests/$1.py" "${@:2}" || status=1; }
for tests in python/test_torch python/test_torch_fft python/test_torch_tracers python/test_cupy \
  python/test_jax python/test_jax_audio signal/test_frameworks signal/test_causal signal/test_stft; do
  check "$tests"
done
for tests in python/test_torch_audio signal/test_gradients; do
  check "$tests" -p torch_on_gpu
done
for peer in torch cupy; do
  "$python" "$root/apps/bench/python/compare.py" $peer ${1:+--file "$1"} || status=1
done
exit $status
