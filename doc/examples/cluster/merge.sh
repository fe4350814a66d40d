#!/usr/bin/env bash
# merge.sh N STORE LABEL: joins the shards' caches into STORE/cache.db. Fails if a shard did.
set -euo pipefail
shopt -s nullglob

count=$1 store=$2 label=$3 status=0
local_disk=$(mktemp -d)
trap 'rm -rf "$local_disk"' EXIT

[[ ! -e $store/cache.db ]] || cp "$store/cache.db" "$local_disk"
mkdir "$local_disk/shards"
for cache in "$store"/shard-*-of-"$count".db; do
    cp "$cache" "$local_disk/shards"
done
spvmill cache merge --cache "$local_disk/cache.db" "$local_disk"/shards/*.db
cp "$local_disk/cache.db" "$store/$label/merged"
mv "$store/$label/merged" "$store/cache.db"

for ((shard = 1; shard <= count; shard++)); do
    if [[ ! -e $store/$label/$shard.ok ]]; then
        echo "shard $shard of $count failed" >&2
        status=1
    fi
done
exit "$status"
