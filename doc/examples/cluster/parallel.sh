#!/usr/bin/env bash
# parallel.sh N STORE RUN-ARGUMENTS...: "spvmill run" as N shards, under GNU parallel.
# It fails if a shard did. For other machines: PARALLEL='--sshloginfile hosts --workdir . --jobs 1'
set -euo pipefail

count=${1:?the number of shards} store=${2:?a folder that all nodes share}
here=$(dirname "$(realpath "$0")")
label=$(date -u +%Y%m%dT%H%M%S)-$$
mkdir -p "$store/$label"

# Each line is a whole command, so that parallel takes no braces in a path for its own.
for ((shard = 1; shard <= count; shard++)); do
    printf '%q ' "$here/shard.sh" "$shard" "$count" "$store" "$label" "${@:3}"
    echo
done | PARALLEL_SHELL=$BASH parallel || true
"$here/merge.sh" "$count" "$store" "$label"
