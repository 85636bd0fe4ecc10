# shellcheck shell=bash
# Sourced by the scripts beside it, which write their problems to $workload.

[[ $# -ge 3 ]] || { sed -n '2,3s/^# //p' "$0" >&2; exit 2; }
kind=$1 budget=$3 device=${4:-}
bin=${CLSWEEP_BIN:-$(dirname "$0")/../../build/bin}
workload=$(mktemp)
trap 'rm -f "$workload"' EXIT

tune_and_compare() {
  local program=clsweep-peers
  [[ $kind != cuda ]] || program=clsweep-peers-cuda
  "$bin/clsweep" tune --workload "$workload" --budget "$budget" --device "$device" >&2
  "$bin/$program" "$workload" "$device"
}
