#!/usr/bin/env bash
# crashes.sh: faults of the optimiser, signals, and what a killed run leaves.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# is_only_stripped FILE: it is in/b.spv after --strip-debug alone, but for the numbers of its ids.
is_only_stripped() {
    made_from "$1" in/b.spv --strip-debug -O --pass-limit=0
    "$SPVMILL" dis "$1" >text
    equal "$(grep -c OpName text)" 0
    grep -q 'OpVariable .* Function' text
}

test_a_crash_costs_one_module() {
    plant in/b.spv 1
    exits 0 "$FAULTY" run --json -j 2 --strip-debug -O in -o out
    counts optimized=2 fallback=1 written=3
    says 'in/b.spv: warning: fallback'
    is_only_stripped out/b.spv
    made_from out/a.spv in/a.spv --strip-debug -O
    exits 0 "$FAULTY" run --json --strip-debug -O in -o out
    counts cached=2 fallback=1 written=0
    says 'in/b.spv: warning: fallback'
    exits 1 "$FAULTY" run --strict --strip-debug -O in -o out
    holds out a.spv sub/c.spv
    need sqlite3
    equal "$(sql 'SELECT path, verdict, rule FROM queue')" 'b.spv|fallback|crash'
}

test_a_module_that_always_crashes_fails() {
    plant in/a.spv 3
    plant in/b.spv 1
    exits 1 "$FAULTY" run --json --no-cache in -o out
    counts optimized=1 fallback=1 failed=1
    says 'in/a.spv: error: the optimiser crashed'
    holds out b.spv sub/c.spv
}

test_an_endless_loop_costs_one_module() {
    plant in/b.spv 2
    SPVMILL_PATIENCE=1 exits 0 "$FAULTY" run --json in -o out
    counts optimized=2 fallback=1
    says 'did not come to an end'
}

test_a_stack_overflow_costs_one_module() {
    ulimit -s 4096
    plant in/b.spv 9
    exits 0 "$FAULTY" run --json -j 2 in -o out
    counts optimized=2 fallback=1
    exits 0 "$FAULTY" opt -O in/b.spv -o b.spv
    says 'the optimiser crashed'
    cmp b.spv in/b.spv
}

# The library ends these itself, with no help from a clock or a signal.
test_budgets_end_a_runaway() {
    plant in/a.spv 7
    plant in/b.spv 8
    exits 0 "$FAULTY" run --json --strip-debug -O in -o out
    counts optimized=1 fallback=2
    grep a.spv stderr | grep -q 'the work budget ran out'
    grep b.spv stderr | grep -q 'the memory budget ran out'
    equal "$(wc -l <stderr)" 2
    is_only_stripped out/b.spv
    IN_SCRATCH=1 exits 0 "$FAULTY" opt -O in/b.spv -o b.spv
    says 'the memory budget ran out'
}

test_a_module_that_lacked_memory_is_tried_alone() {
    plant in/b.spv a
    exits 0 "$FAULTY" run --json -j 2 in -o out
    is_silent
    is_fresh in
    exits 1 "$FAULTY" run --json -j 1 in -o other --cache other.db
    counts failed=1
    NO_FAULTS=1 exits 0 "$FAULTY" run --json -j 1 in -o other --cache other.db
    counts optimized=1 cached=2
}

test_opt_falls_back_too() {
    plant in/a.spv 2
    SPVMILL_PATIENCE=1 exits 0 "$FAULTY" opt -O in/a.spv -o a.spv
    says 'did not come to an end'
    plant in/b.spv 1
    exits 0 "$FAULTY" opt --strip-debug -O in/b.spv -o b.spv
    says 'warning: fallback'
    is_only_stripped b.spv
    exits 1 "$FAULTY" opt --strict -O in/b.spv -o b.spv
    [[ ! -e b.spv ]]
}

test_a_crash_is_known_for_one_if_sigchld_was_ignored() {
    plant in/b.spv 1
    exits 0 env --ignore-signal=CHLD "$FAULTY" opt -O in/b.spv -o b.spv
    says 'the optimiser crashed'
}

# Only the helper is left to hold the pipe open. The crash is what makes the run use helpers.
test_a_helper_ends_with_a_killed_run() {
    local line=''

    plant in/a.spv 1
    plant in/b.spv 2
    mkfifo pipe
    SPVMILL_PATIENCE=20 "$FAULTY" run -j 1 in -o out 2>pipe &
    {
        until [[ $line == planted ]]; do
            read -r line
        done
        kill -KILL $!
        timeout 10 cat >stderr || fail 'the helper lives on'
    } <pipe
}

test_an_interrupted_run_keeps_its_work() {
    plant in/b.spv 5
    exits 143 "$FAULTY" run -j 1 in -o out --stamp stamp
    says 'interrupted after 2 of 3 modules'
    [[ ! -e stamp ]]
    exits 0 "$FAULTY" run --json in -o out
    counts cached=2 optimized=1 written=1
}

test_each_signal_ends_the_run() {
    local signal

    for signal in HUP INT TERM; do
        rm -rf out cache.db
        cp "$EXAMPLES/tonemap.frag.spv" in/b.spv
        plant in/b.spv 5
        SIGNAL=$(kill -l "$signal") exits $((128 + $(kill -l "$signal"))) \
            env --default-signal "$FAULTY" run -j 1 in -o out
        says 'interrupted after 2 of 3 modules'
        holds out a.spv b.spv
    done
}

# Without the signal, the module would become a fallback.
test_an_interruption_does_not_wait_for_a_module() {
    local status=0

    plant in/b.spv 2
    SPVMILL_PATIENCE=5 "$FAULTY" run -j 1 in -o out 2>stderr &
    until grep -qs planted stderr; do
        kill -0 $!
        sleep 0.02
    done
    kill $!
    wait $! || status=$?
    equal "$status" 143
    says 'interrupted, without waiting'
    holds out a.spv
}

test_a_killed_run_is_resumed() {
    local host

    plant in/b.spv 4
    exits 137 "$FAULTY" run -j 1 in -o out
    holds out a.spv
    # As if it had been killed while it replaced a file, and as if a living process did that now.
    need xxhsum
    host=$(printf %s "$(uname -n)" | xxhsum -H0 | cut -c 1-8)
    touch "out/.spvmill-tmp-$host-$(sh -c 'echo $$')-0" "out/.spvmill-tmp-$host-$$-0"
    NO_FAULTS=1 exits 0 "$FAULTY" run in -o out
    rm "out/.spvmill-tmp-$host-$$-0"
    is_fresh in
}

test_a_temporary_is_cleared_if_its_process_dies_during_the_run() {
    local host

    need xxhsum
    host=$(printf %s "$(uname -n)" | xxhsum -H0 | cut -c 1-8)
    plant in/b.spv 6
    sleep 100 >/dev/null 2>&1 &
    mkdir out
    touch "out/.spvmill-tmp-$host-$!-0"
    EDIT="kill $!; while test -e /proc/$!/exe; do sleep 0.01; done" exits 0 "$FAULTY" run -j 1 in -o out
    holds out a.spv b.spv sub/c.spv
}

test_kills_at_any_moment() {
    local round flags

    many in/many 40
    RANDOM=1
    for round in $(seq "${KILLS:-8}"); do
        flags=(-O "--max-id-bound=$((100000 + round))")
        ((round % 2)) || flags+=(--strip-debug)
        timeout --foreground -s KILL "$(printf 0.%03d $((RANDOM % 40 + 1)))" \
            "$SPVMILL" run in -o out "${flags[@]}" || true
        run 0 in -o out "${flags[@]}"
        is_fresh in "${flags[@]}"
    done
    exits 0 "$SPVMILL" cache verify
}

run_tests "$@"
