#!/usr/bin/env bash
# mutants.sh: mutants through "spvmill run -O" give no crash, hang, fallback or invalid output.
# usage, in the build folder: mutants.sh [COUNT [SEED]]
# With a COUNT the corpus gives seeds too, and spirv-val judges one output in 50, if they are there.
set -euo pipefail
export SPVMILL_SOURCE=${SPVMILL_SOURCE:-$(dirname "$0")/../..}
spvmill=${SPVMILL:-./spvmill} corpus=${SPVMILL_SHARED-$SPVMILL_SOURCE/../shared}/corpus
left=${1:-1000} seed=${2:-1} seeds=() total=0 optimized=0
[[ $# == 0 || ! -d $corpus ]] || seeds=(-f "$corpus")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    trap - EXIT
    echo "$1; the mutants are kept in $work" >&2
    exit 1
}

count_of() {
    sed -n "s/.*\"$1\": *\([0-9]*\).*/\1/p" "$work/summary"
}

ask_peer() {
    local output

    for output in "$work"/out/valid/*[05]0.spv; do
        spirv-val "$output" || ! spirv-val "$work/in/${output#"$work/out/"}" 2>/dev/null ||
            fail "spirv-val rejects $output, and not its input"
    done
}

while ((left > 0)); do
    count=$((left < 20000 ? left : 20000)) status=0
    rm -rf "$work/in" "$work/out"
    tests/fuzz/fuzz "${seeds[@]}" -s "$seed" -n $((count - count * 2 / 5)) -M "$work/in/valid" opt
    tests/fuzz/fuzz "${seeds[@]}" -s "$seed" -n $((count * 2 / 5)) -M "$work/in/any" val
    (ulimit -t 600 && exec "$spvmill" run -O --no-cache --json "$work/in" -o "$work/out") \
        >"$work/summary" 2>"$work/messages" || status=$?
    ((status <= 1)) || fail "spvmill ended with status $status"
    [[ $(count_of total) == "$count" ]] || fail "not all mutants were seen"
    if [[ $(count_of fallback) != 0 ]]; then
        grep -a fallback "$work/messages" | head
        fail "the optimiser fell back"
    fi
    # The validator does not look into continued composites, so the optimiser may refuse them.
    [[ $(count_of failed) == "$(grep -ac '\[continued-composite]' "$work/messages")" ]] ||
        fail "a module got no result"
    "$spvmill" val "$work/out" || fail "an output is invalid"
    if (($#)) && command -v spirv-val >/dev/null; then
        ask_peer
    fi
    total=$((total + count)) optimized=$((optimized + $(count_of optimized) + $(count_of cached)))
    left=$((left - count)) seed=$((seed + 1))
done
echo "$total mutants: $optimized were valid and optimised, and the others refused"
((optimized > total / 2))
