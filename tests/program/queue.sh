#!/usr/bin/env bash
# queue.sh: from a failed run to a reproducer, with workers that share the queue or die.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# reproduce PROGRAM NOTE: runs the command in an exported note, which must fail.
reproduce() {
    mkdir -p bin
    ln -sf "$1" bin/spvmill
    PATH=$PWD/bin:$PATH exits 1 sh -c "$(tail -n 1 "$2")"
}

# Queues that many invalid modules, and has the cache count the times that each is finished.
fill_queue() {
    cp "$EXAMPLES/lit.frag.spv" in/a.spv
    invalidate in/a.spv
    many bad "$1"
    run 1 bad -o out
    sql "CREATE TABLE finishes (id); CREATE TRIGGER count_finishes AFTER UPDATE ON queue
         WHEN NEW.state = 'done' BEGIN INSERT INTO finishes VALUES (NEW.id); END"
}

each_was_finished_once() {
    equal "$(sql "SELECT count(*) FROM queue WHERE state = 'done' AND length(reduced) < 300")" "$1"
    equal "$(sql 'SELECT count(*), count(DISTINCT id) FROM finishes')" "$1|$1"
}

test_a_wrong_pass_leads_to_a_reproducer() {
    export WRONG_PASS=1
    cp "$EXAMPLES/lit.frag.spv" lit.spv
    exits 0 "$FAULTY" run --strength-reduction lit.spv -o out --json
    counts fallback=1
    rm lit.spv
    exits 0 "$FAULTY" queue list --json
    counts 'state="waiting"' 'rule="fallback"' 'path="lit.spv"' reduced_bytes=null
    exits 0 "$FAULTY" queue run
    prints '1 module reduced'
    exits 0 "$FAULTY" queue export "bug's files"
    holds "bug's files" 1-fallback.spv 1-fallback.spvasm 1-fallback.txt
    cd "bug's files"
    (($(stat -c %s 1-fallback.spv) < 300)) || fail 'the reproducer is large'
    grep -q OpFMul 1-fallback.spvasm
    grep -q 'warning: fallback' 1-fallback.txt
    reproduce "$FAULTY" 1-fallback.txt
    says 'warning: fallback'
}

test_a_crash_is_reduced() {
    plant in/a.spv 1
    exits 0 "$FAULTY" run in -o out --reduce
    prints '1 module reduced'
    exits 0 "$FAULTY" queue export bugs
    reproduce "$FAULTY" bugs/1-crash.txt
    says '[crash]'
}

test_items_are_grouped_by_rule_and_keep_their_flags() {
    invalidate in/a.spv
    invalidate in/b.spv
    poke in/sub/c.spv 20 '\xff\x7f'
    "$SPVMILL" dis "$EXAMPLES/text.frag.spv" | sed 's/OriginUpperLeft/OriginLowerLeft/' |
        "$SPVMILL" as --target-env vulkan1.0 - -o in/d.spv
    run 1 in -o out --target-env vulkan1.3 --reduce
    counts invalid=4
    says '4 modules reduced'
    exits 0 "$SPVMILL" queue list
    equal "$(head -n 1 stdout)" 'id-bound: 2 modules'
    prints 'opcode: 1 module'
    exits 0 "$SPVMILL" queue export bugs
    for note in bugs/*.txt; do
        reproduce "$SPVMILL" "$note"
        says "[$(basename "$note" .txt | cut -d - -f 2-)]"
    done
    "$SPVMILL" as bugs/*-opcode.spvasm -o again.spv
    cmp -i 20 again.spv bugs/*-opcode.spv
    run 1 in -o out --target-env vulkan1.3 --reduce
    says '0 modules reduced'
}

test_an_item_that_no_longer_fails_is_marked() {
    plant in/a.spv 1
    exits 0 "$FAULTY" run in -o out
    exits 1 "$SPVMILL" queue run
    prints '1 failed'
    exits 0 "$SPVMILL" queue list
    prints 'does not fall back'
    exits 0 "$SPVMILL" queue export bugs
    prints '0 reproducers'
}

test_processes_share_a_queue() {
    local n pids=()

    need sqlite3
    fill_queue 40
    for n in 1 2 3; do
        "$SPVMILL" queue run -j 2 >"said.$n" &
        pids+=($!)
    done
    for n in "${pids[@]}"; do wait "$n"; done
    each_was_finished_once 40
    equal "$(sql 'SELECT max(attempts) FROM queue')" 1
    equal "$(awk '{ sum += $1 } END { print sum }' said.*)" 40
}

# The workers live ever longer, so that on a machine of any speed some die in the midst of an item.
test_killed_workers_lose_nothing() {
    local kills=0 items=${ITEMS:-80}

    need sqlite3
    fill_queue "$items"
    RANDOM=1
    while (($(sql 'SELECT count(*) FROM finishes') < items)); do
        ((++kills < 300)) || fail 'the queue does not drain'
        "$SPVMILL" queue run -q -j 2 &
        sleep "$(printf 0.%03d $((RANDOM % (kills * 3))))"
        kill -KILL $! 2>/dev/null || true
        wait $! 2>/dev/null || true
    done
    each_was_finished_once "$items"
    echo "$kills kills; $(sql 'SELECT sum(attempts - 1) FROM queue') items were taken again"
    exits 0 "$SPVMILL" cache verify
}

test_the_item_of_a_dead_worker_is_taken_at_once() {
    need sqlite3
    fill_queue 1
    sql "UPDATE queue SET state = 'running', attempts = 9"
    exits 0 "$SPVMILL" queue run
    each_was_finished_once 1
}

test_wrong_calls() {
    exits 2 "$SPVMILL" queue list
    says 'cannot use the cache'
    exits 2 "$SPVMILL" queue
    exits 2 "$SPVMILL" queue export
    exits 2 "$SPVMILL" queue run --json
    exits 2 "$SPVMILL" run in -o out --reduce --no-cache
    run 0 in -o out
    exits 0 "$SPVMILL" queue list --json
    equal "$(<stdout)" '[]'
}

test_export_says_what_is_not_reduced_yet() {
    invalidate in/a.spv
    run 1 in -o out
    exits 0 "$SPVMILL" queue export bugs
    says '1 module is not reduced yet'
    exits 0 "$SPVMILL" queue run
    exits 0 "$SPVMILL" queue export bugs
    is_silent
}

run_tests "$@"
