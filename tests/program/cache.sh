#!/usr/bin/env bash
# cache.sh: the history, many processes on one cache, shards, and upkeep.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_its_place_is_private() {
    unset SPVMILL_CACHE XDG_CACHE_HOME
    HOME=$PWD run 0 in -o out
    equal "$(stat -c %a .cache/spvmill .cache/spvmill/cache.db)" $'700\n600'
    XDG_CACHE_HOME=$PWD/xdg run 0 in -o out
    holds xdg spvmill/cache.db
    run 0 in -o out --cache :memory:
    run 0 in -o out --cache :memory:
    counts cached=3
}

test_all_its_files_are_private() {
    umask 0
    plant in/b.spv 6
    invalidate in/a.spv
    EDIT='stat -c %n:%a cache.db* >modes' exits 1 "$FAULTY" run in -o out --reduce
    equal "$(LC_ALL=C sort modes)" $'cache.db-shm:600\ncache.db-wal:600\ncache.db:600'
    equal "$(stat -c %a cache.db* | sort -u)" 600
}

shaders_of() {
    sql "SELECT path, status FROM run_shaders WHERE run = $1 ORDER BY 1" | tr '\n' ' '
}

test_the_history_has_every_shader_of_every_run() {
    need sqlite3
    run 0 in -o out
    run 0 in -o out
    mv in/a.spv a.spv
    invalidate in/b.spv
    run 1 in -o out
    equal "$(shaders_of 1)" 'a.spv|optimized b.spv|optimized sub/c.spv|optimized '
    equal "$(shaders_of 2)" 'a.spv|cached b.spv|cached sub/c.spv|cached '
    equal "$(shaders_of 3)" 'b.spv|invalid sub/c.spv|cached '
    run 0 a.spv -o out
    equal "$(shaders_of 4)" 'a.spv|cached '
    equal "$(sql 'SELECT count(*) FROM shaders')" 5
    run 1 in -o out
    run 0 a.spv -o out
    equal "$(shaders_of 5)" 'b.spv|invalid sub/c.spv|cached '
    equal "$(sql 'SELECT count(*) FROM shaders')" 5
}

test_statistics_outlive_eviction() {
    local removed='SELECT sum(instructions_removed) FROM run_shaders JOIN result_passes USING (result)'

    need sqlite3
    run 0 in -o out
    exits 0 "$SPVMILL" cache gc --max-size 0
    prints '3 outputs evicted'
    equal "$(sql "$removed")" "$(sql 'SELECT sum(instructions_in - instructions_out) FROM results')"
    (($(sql "$removed") > 0))
    run 0 in -o out
    counts cached=3
    rm out/a.spv
    run 0 in -o out --explain
    says 'no longer in the cache'
    counts optimized=1
    rm -r out
    exits 0 "$SPVMILL" cache gc --forget 0s --max-age 0s
    exits 0 "$SPVMILL" cache stats --json
    counts results=0 outputs=0 runs=0
}

test_the_least_recently_used_go_first() {
    need sqlite3
    run 0 in/a.spv -o one
    run 0 in/b.spv -o two
    sql 'UPDATE runs SET started = started - 86400 * 9; UPDATE results SET created = 0'
    run 0 in/a.spv -o one
    exits 0 "$SPVMILL" cache gc --max-age 10d
    prints '0 outputs evicted'
    exits 0 "$SPVMILL" cache gc --max-age 1w
    run 0 in/a.spv in/b.spv -o out -v
    says 'cached      a.spv'
    says 'optimized   b.spv'
}

test_the_limit_is_kept_unasked() {
    local size

    run 0 "$EXAMPLES" -o out
    run 0 "$EXAMPLES" -o out --strip-debug
    size=$(stat -c %s cache.db)
    exits 0 "$SPVMILL" cache gc --limit "$size"
    prints '0 outputs evicted'
    run 0 "$EXAMPLES" -o out --compact-ids
    (($(stat -c %s cache.db) <= size))
    is_fresh "$EXAMPLES" --compact-ids
}

test_eight_runs_at_once() {
    local n jobs=()

    many in/many 30
    for n in {1..8}; do
        "$SPVMILL" run -q in -o "out$((n % 4))" 2>>warnings &
        jobs+=($!)
    done
    for n in "${jobs[@]}"; do
        wait "$n"
    done
    equal "$(cat warnings)" ''
    run 0 in -o out
    counts run=9 cached=33
    for n in {0..3}; do
        diff -r out "out$n"
    done
    is_fresh in
    exits 0 "$SPVMILL" cache verify
}

totals() {
    sql "SELECT count(*), sum(bytes_out) FROM results; SELECT count(*) FROM outputs;
         SELECT count(*) FROM queue; SELECT count(*) FROM shaders;
         SELECT label, total, optimized, invalid, written, bytes_in, bytes_out FROM runs;
         SELECT path, status, result FROM run_shaders ORDER BY 1" "$1"
}

test_shards_merge_into_one_run() {
    local n

    need sqlite3
    many in/many 40
    invalidate in/b.spv
    run 1 in -o whole --label night --cache whole.db
    for n in 1 2 3 4; do
        "$SPVMILL" run -q in -o out --prune --label night --shard "$n/4" --cache "$n.db" 2>stderr || true
        (($(sql 'SELECT total FROM runs' "$n.db") > 4))
    done
    diff -r whole out
    exits 0 "$SPVMILL" cache merge 1.db 2.db 3.db
    says 'only 3 of the 4 shards of "night"'
    exits 0 "$SPVMILL" cache merge 4.db
    equal "$(totals cache.db)" "$(totals whole.db)"
    exits 0 "$SPVMILL" cache merge [1-4].db
    equal "$(totals cache.db)" "$(totals whole.db)"
    exits 0 "$SPVMILL" cache merge --cache 1.db [1-4].db
    equal "$(totals 1.db)" "$(totals whole.db)"
    exits 0 "$SPVMILL" cache verify
    run 1 in -o again
    counts optimized=0
    exits 2 "$SPVMILL" cache merge in/a.spv
}

# That file was written by the first release, and is never made anew.
test_a_cache_of_version_1_opens() {
    gzip -dc "$SPVMILL_SOURCE/tests/program/cache-version-1.db.gz" >cache.db
    exits 0 "$SPVMILL" cache verify
    exits 0 "$SPVMILL" cache stats --json
    counts results=4 outputs=3 runs=1 waiting=1
    run 0 in -o out
    is_silent
    counts run=2
}

test_the_cache_is_not_read_as_an_input() {
    run 0 in -o out --cache in/cache.db
    run 1 in -o out --cache in/cache.db --include '*'
    counts cached=3 failed=1
    says 'in/cache.db: error: cannot read it: it is a file of the cache'
}

run_tests "$@"
