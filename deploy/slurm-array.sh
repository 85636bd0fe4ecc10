#!/usr/bin/env bash
# Splits a workload over identical devices, one shard a task. The arguments go to clsweep tune:
#
#   export CLSWEEP_SERVER=http://tuner:8737 CLSWEEP_TOKEN=...
#   sbatch --array=0-7 --gpus=1 --constraint=h200 slurm-array.sh --workload resnet50 --budget 10m
#
#SBATCH --job-name=clsweep
#SBATCH --ntasks=1
#SBATCH --array=0-3
set -euo pipefail
: "${CLSWEEP_SERVER:?set it to the URL of the daemon}"

# SQLite cannot be shared over a network file system, so each task has a database of its own.
scratch=$(mktemp -d)
export CLSWEEP_DB=$scratch/results.db CLSWEEP_CACHE=$scratch/cache
clsweep pull "$CLSWEEP_SERVER" --brief
shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / ${SLURM_ARRAY_TASK_STEP:-1}))
if ! clsweep tune --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --push "$CLSWEEP_SERVER" "$@"; then
  echo "What was found is in $CLSWEEP_DB on $(hostname)" >&2
  exit 1
fi
rm -rf "$scratch"
