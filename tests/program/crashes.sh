#!/usr/bin/env bash
# crashes.sh: faults of the optimiser, signals, and what a killed run leaves.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_a_crash_costs_one_module() {
    plant in/b.spv 1
    exits 0 "$FAULTY" run --json -j 2 --strip-debug -O in -o out
    counts optimized=2 fallback=1 written=3
    says 'in/b.spv: warning: fallback'
    made_from out/b.spv in/b.spv --strip-debug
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

test_opt_falls_back_too() {
    plant in/b.spv 1
    exits 0 "$FAULTY" opt --strip-debug -O in/b.spv -o b.spv
    says 'warning: fallback'
    made_from b.spv in/b.spv --strip-debug
    exits 1 "$FAULTY" opt --strict -O in/b.spv -o b.spv
    [[ ! -e b.spv ]]
}

test_an_interrupted_run_keeps_its_work() {
    plant in/b.spv 5
    exits 143 "$FAULTY" run -j 1 in -o out --stamp stamp
    says 'interrupted after 2 of 3 modules'
    [[ ! -e stamp ]]
    exits 0 "$FAULTY" run --json in -o out
    counts cached=2 optimized=1 written=1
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
