#!/usr/bin/env bash
# failing_calls.sh: fails the Nth allocation, write and SQLite call of a run, for each N.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# With ASan a run takes so long that only every STRIDE-th call is tried, unless that is set.
if grep -qa __asan_init "$FAULTY"; then STRIDE=${STRIDE:-11}; fi

# Starts from a cache with which the run restores one output, replaces one and queues one module.
prepare() {
    rm in/sub/c.spv
    exits 0 "$FAULTY" run in -o start
    mv cache.db start.db
    rm start/a.spv
    cp "$EXAMPLES/text.frag.spv" in/b.spv
    cp in/a.spv in/bad.spv
    invalidate in/bad.spv
    run 1 in -o right --no-cache
}

# each_failure VARIABLE CHECK: runs the check after each such run, with its exit status.
each_failure() {
    local n status

    prepare
    for ((n = 1; ; n += ${STRIDE:-1})); do
        rm -rf out cache.db*
        cp -r start out
        cp start.db cache.db
        status=0
        env "$1=$n" "$FAULTY" run -j 1 in -o out >stdout 2>stderr || status=$?
        grep -q planted stderr || break
        "$2" "$status"
        equal "$(grep -c -e Sanitizer -e 'runtime error' -e signal stderr)" 0
    done
    ((n > 1))
    diff -r right out
}

outputs_are_right() {
    equal "$1" 1
    diff -r right out
    says 'warning: cannot'
}

# No output is wrong or partial, and the next run mends what is missing.
outputs_are_right_or_absent() {
    if (($1 == 2)); then
        says 'out of memory'
    else
        equal "$1" 1
        equal "$(diff -rq right out | grep -vc '^Only in right')" 0
    fi
    "$FAULTY" run -q in -o out 2>/dev/null || true
    diff -r right out
}

test_allocations() {
    each_failure FAIL_ALLOCATION outputs_are_right_or_absent
}

test_writes() {
    STRIDE=1 each_failure FAIL_WRITE outputs_are_right_or_absent
}

test_sqlite_calls() {
    each_failure FAIL_SQLITE outputs_are_right
}

run_tests "$@"
