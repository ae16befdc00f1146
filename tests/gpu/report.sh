#!/bin/bash
# Runs the checks and the benchmark on one GPU, and prints a report, which it also leaves in
# BUILD/gpu-report.txt, with the figures in BUILD/compare.json. `make check-gpu` calls it.
#
#     tests/gpu/report.sh BUILD DEVICE
set -u -o pipefail

build=${1:?usage: report.sh BUILD DEVICE}
device=${2:?name a device, such as hip:0 or opencl:0}
here=$(dirname "$0")
bin=$build/bin

report() {
  local status=0 stages=(signals conformance random)
  echo "Wingbeat $(git -C "$here" describe --always --dirty 2>/dev/null) on $device, $(uname -srm)"
  "$bin/wingbeat" devices
  "$bin/wingbeat" explain c2c:f32:1024 --device "$device" || return
  [[ $device == opencl* ]] || stages=(engine "${stages[@]}")
  WINGBEAT_TEST_DEVICE=$device "$here/run_on_gpu.sh" "$bin" "${stages[@]}" || status=1
  "$bin/wingbeat-bench" compare --device "$device" --batch-mib 128 -o "$build/compare.json" \
    --problems "$here/../../apps/bench/short-run.txt" || status=1
  if [ $status -eq 0 ]; then echo "== all passed"; else echo "== something FAILED"; fi
  return $status
}

report 2>&1 | tee "$build/gpu-report.txt"
status=$?
echo "This report is in $build/gpu-report.txt."
exit $status
