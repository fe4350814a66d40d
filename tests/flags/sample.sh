#!/usr/bin/env bash
# sample.sh: each optimising flag gives valid modules, on a small sample of the corpus.
set -e
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
./compare-flags -c "$folder/memo" -n 25 -b 6000 -p 0 optimising recipe
