#!/usr/bin/env bash
# threads.sh: work for the pool and the cache on several threads, under ThreadSanitizer.
# shellcheck source=../program/common.bash
. "$(dirname "$0")/../program/common.bash"

# A forked helper would report its parent's threads as leaked, if they had ended and were not yet joined.
export TSAN_OPTIONS='halt_on_error=1 exitcode=66 atexit_sleep_ms=0 report_thread_leaks=0'

# A race ends the process at work, which the supervisor would take for a crash and make up for.
has_no_race() {
    ! grep -A 40 'WARNING: ThreadSanitizer' stderr >&2 || fail 'ThreadSanitizer has a report'
}

# threaded STATUS ARGUMENTS...
threaded() {
    local status=0

    "$SPVMILL" "${@:2}" -j 4 >stdout 2>stderr || status=$?
    has_no_race
    equal "$status" "$1"
}

# Folders enough for several threads to list, and modules enough for several to survey and for
# batches to be written meanwhile. Most are equal to another, and some are invalid.
prepare() {
    local n

    grep -qa __tsan_init "$SPVMILL" || fail "$SPVMILL is not built with ThreadSanitizer"
    many in/1 60
    for n in 1 2 3 4 5 6; do
        invalidate "in/1/$n.spv"
    done
    for n in $(seq 2 20); do
        cp -r in/1 "in/$n"
    done
    # Large invalid modules fill a batch, since the queue keeps them.
    cp in/1/1.spv in/a.spv
    head -c 1000000 /dev/zero >>in/a.spv
    many in/large 12
}

test_runs() {
    prepare
    threaded 1 run in -o out
    threaded 1 run in -o out
    threaded 1 run in -o warm
    diff -r out warm
    rm -r in/2 in/large
    threaded 1 run in -o out --prune --strip-debug --reduce
    prints 'reduced'
    threaded 1 val in
    threaded 0 report --format json
}

test_in_place() {
    many in/many 40
    threaded 0 run in --in-place
    threaded 0 run in --in-place --no-cache --strip-debug
}

test_a_cache_that_fails_meanwhile() {
    prepare
    threaded 1 run in -o out
    sql "UPDATE outputs SET data = 'damaged'"
    threaded 1 run in -o entries
    says 'damaged entries'
    sql 'DROP TABLE outputs'
    threaded 1 run in -o table
    says 'set aside'
    ulimit -f 500
    threaded 1 run in -o full
    says 'cannot write to the cache'
}

test_under_a_jobserver() {
    prepare
    printf 'all:\n\t+"%s" run -q in -o out; test $$? = 1\n' "$SPVMILL" >Makefile
    exits 0 make -j 3
    has_no_race
}

run_tests "$@"
