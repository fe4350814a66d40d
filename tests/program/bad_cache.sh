#!/usr/bin/env bash
# bad_cache.sh: a cache that is damaged or cannot be used costs time, and nothing else.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# A run into an empty folder warns, and writes the right outputs.
warns() {
    rm -rf out
    run 0 in -o out
    says "$1"
    is_fresh in
}

test_a_foreign_file_is_left_alone() {
    echo 'my notes' >cache.db
    warns 'not a cache of spvmill'
    counts run=null
    equal "$(cat cache.db)" 'my notes'
    need sqlite3
    rm cache.db
    sql 'CREATE TABLE mine (x)'
    cp cache.db before
    warns 'not a cache of spvmill'
    cmp before cache.db
    exits 2 "$SPVMILL" cache gc
    cmp before cache.db
}

test_a_cache_that_was_only_begun_is_finished() {
    need sqlite3
    sql 'PRAGMA auto_vacuum = INCREMENTAL'
    run 0 in -o out
    is_silent
    counts run=1
}

test_a_newer_schema_is_left_alone() {
    run 0 in -o out
    poke cache.db 63 '\x63'
    cp cache.db before
    warns 'its schema is version 99'
    cmp before cache.db
}

test_a_truncated_cache_is_set_aside() {
    run 0 in -o out
    truncate -s 10000 cache.db
    cp cache.db before
    exits 1 "$SPVMILL" cache verify
    warns 'set aside'
    cmp before cache.db.damaged-*[0-9]
    run 0 in -o out
    is_silent
}

test_a_cache_that_lost_a_table_is_set_aside() {
    need sqlite3
    run 0 in -o out
    sql 'DROP TABLE outputs'
    warns 'set aside'
}

test_damaged_entries_are_made_anew() {
    local damage

    need sqlite3
    run 0 in -o out
    for damage in "UPDATE outputs SET data = (SELECT data FROM outputs ORDER BY length(data))" \
        "UPDATE results SET verdict = 'invalid'" \
        "UPDATE results SET (output_hash, bytes_out) = (SELECT output_hash, bytes_out FROM results)" \
        "UPDATE files SET record = (SELECT record FROM files)"; do
        sql "$damage"
        exits 1 "$SPVMILL" cache verify
        warns 'damaged entries'
        exits 0 "$SPVMILL" cache verify
    done
}

test_flipped_bytes() {
    local round offset size page=16384

    many in/many 10
    run 0 in -o right
    cp cache.db sound.db
    size=$(stat -c %s cache.db)
    RANDOM=2
    for round in $(seq "${FLIPS:-20}"); do
        rm -f cache.db* right/a.spv
        cp sound.db cache.db
        for _ in 1 2 3; do
            # A page's header is at its start, and its content at its end.
            offset=$((RANDOM % (size / page) * page + (RANDOM % 2 ? RANDOM % 24 : page - 1 - RANDOM % 400)))
            poke cache.db "$offset" "$(printf '\\x%02x' $((RANDOM % 256)))"
        done
        run 0 in -o right
        ((round > 1)) || cp -r right out
        diff -r right out
    done
    is_fresh in
}

test_a_read_only_cache() {
    as_user
    run 0 in -o out
    chmod 400 cache.db
    warns 'readonly'
    counts cached=3
}

test_a_cache_in_a_read_only_folder() {
    as_user
    SPVMILL_CACHE=$PWD/shut/cache.db
    run 0 in -o out
    chmod 500 shut
    warns 'going on without it'
}

# shellcheck disable=SC2016
test_a_cache_on_a_full_disk() {
    need_small_disk
    many in/many 60
    exits 0 on_small_disk 512k 'export SPVMILL_CACHE=small/cache.db
        "$SPVMILL" run in/a.spv -o out
        head -c $((($(stat -f -c "%a * %S" small)) - 50000)) /dev/zero >small/filler
        "$SPVMILL" run in -o out'
    says 'cannot write to the cache: database or disk is full'
    is_fresh in
    exits 0 "$SPVMILL" cache verify --cache small/cache.db
}

test_a_place_that_cannot_be_made() {
    SPVMILL_CACHE=in/a.spv/cache.db warns 'Not a directory'
    mkfifo cache.db
    warns 'not a regular file'
}

test_a_locked_cache() {
    need sqlite3
    SPVMILL_PATIENCE=1 run 0 in -o out
    printf 'BEGIN IMMEDIATE;\n.shell "%s" run in -o locked 2>stderr\n' "$SPVMILL" |
        SPVMILL_PATIENCE=1 sqlite3 cache.db >stdout
    says 'database is locked'
    prints '3 cached; 3 written'
    diff -r out locked
}

test_a_cache_on_the_network_is_not_used() {
    ON_NETWORK=$PWD exits 0 "$FAULTY" run in -o out
    says 'network file system'
    [[ ! -e cache.db ]]
}

run_tests "$@"
