#!/usr/bin/env bash
# slurm.sh N STORE RUN-ARGUMENTS...: "spvmill run" as N shards, in a Slurm job array.
# It waits, and fails if a shard did. Choose a partition and the like with SBATCH_* variables.
set -euo pipefail

count=${1:?the number of shards} store=${2:?a folder that all nodes share}
here=$(dirname "$(realpath "$0")")
label=$(date -u +%Y%m%dT%H%M%S)-$$
mkdir -p "$store/$label"

array=$(sbatch --parsable --job-name=spvmill --array="1-$count" \
    --cpus-per-task="${SPVMILL_SHARD_CPUS:-1}" --output="$store/$label/%a.log" \
    "$here/shard.sh" array "$count" "$store" "$label" "${@:3}")
echo "the logs are in $store/$label" >&2
sbatch --quiet --wait --job-name=spvmill-merge --dependency="afterany:${array%;*}" \
    --output="$store/$label/merge.log" "$here/merge.sh" "$count" "$store" "$label"
