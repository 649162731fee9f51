#!/bin/sh
#SBATCH --array=1-100 --cpus-per-task=8 --mem=8G --time=4:00:00
set -eu
mkdir -p "$1.shards"
export HSTAR_DB="$1.shards/$SLURM_ARRAY_TASK_ID.db"
exec hstar label "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
