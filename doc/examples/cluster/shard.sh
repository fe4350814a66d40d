#!/usr/bin/env bash
# shard.sh I N STORE LABEL RUN-ARGUMENTS...: does shard I of N, with a cache on the local disk.
# With "array" for I, it is the script of a Slurm job array. STORE is a folder that all nodes share.
set -euo pipefail

shard=$1 count=$2 store=$3 label=$4 status=0
[[ $shard != array ]] || shard=$SLURM_ARRAY_TASK_ID
local_disk=$(mktemp -d)
trap 'rm -rf "$local_disk"' EXIT

# Its own cache knows what it wrote, as --prune needs. The merged one has only the results.
kept=$store/shard-$shard-of-$count.db
if [[ -e $kept ]]; then
    cp "$kept" "$local_disk/cache.db"
elif [[ -e $store/cache.db ]]; then
    cp "$store/cache.db" "$local_disk"
fi
spvmill run --shard "$shard/$count" --label "$label" --cache "$local_disk/cache.db" \
    --stamp "$store/$label/$shard.ok" "${@:5}" || status=$?
cp "$local_disk/cache.db" "$store/$label/$shard.part"
mv "$store/$label/$shard.part" "$kept"
exit "$status"
