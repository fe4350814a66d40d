#!/usr/bin/env bash
# run.sh: the main job, and what later runs redo.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_mirrors_a_tree() {
    cp in/a.spv in/sub/D.SPIRV
    echo text >in/notes.txt
    run 0 in -o out
    is_silent
    counts run=1 total=4 optimized=3 cached=1 written=4 passed_over=1
    counts "bytes_in=$(cat in/*.spv in/sub/* | wc -c)" "bytes_out=$(cat out/*.spv out/sub/* | wc -c)"
    holds out a.spv b.spv sub/D.SPIRV sub/c.spv
    made_from out/sub/c.spv in/sub/c.spv -O
    is_fresh in -j 1
    is_fresh in/ -j 3
}

test_names_a_file_by_its_base_name() {
    exits 0 "$SPVMILL" run --strip-debug in/sub/c.spv in/a.spv -o out
    prints '2 modules: 2 optimized; 2 written'
    holds out a.spv c.spv
    made_from out/c.spv in/sub/c.spv --strip-debug
}

test_redoes_only_what_changed() {
    run 0 in -o out
    run 0 in -o out --explain
    counts run=2 cached=3 written=0
    is_silent
    cp "$EXAMPLES/lit.frag.spv" in/a.spv
    run 0 in -o out --explain
    counts optimized=1 written=1
    says 'in/a.spv: its input changed'
    run 0 in -o out --explain --strip-debug -O
    counts optimized=3 written=3
    says 'in/b.spv: its flags changed'
    touch in/a.spv
    mv in/b.spv in/moved.spv
    run 0 in -o out --strip-debug -O
    counts cached=3 written=1
}

test_reads_no_file_that_is_unchanged() {
    need strace
    run 0 in -o out
    sleep 0.2
    run 0 in -o out
    ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=openat -o calls "$SPVMILL" run -q in -o out ||
        skip 'strace does not work here'
    grep -q cache.db calls
    equal "$(grep -c '\.spv"' calls)" 0
    ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=openat -o calls "$SPVMILL" run -q in -o other
    equal "$(grep -c '"in/.*\.spv"' calls)" 0
    diff -r out other
}

test_a_new_folder_of_outputs_sees_a_changed_input() {
    sleep 0.2
    run 0 in -o out
    cp -p in/b.spv times
    cat in/a.spv >in/b.spv
    touch -r times in/b.spv
    run 0 in -o other --explain
    says 'in/b.spv: it is new, but its result is in the cache'
    cmp other/a.spv other/b.spv
}

test_restores_outputs() {
    run 0 in -o out
    rm out/a.spv
    truncate -s 100 out/b.spv
    cp -p out/sub/c.spv times
    poke out/sub/c.spv 40 x
    touch -r times out/sub/c.spv
    run 0 in -o out --explain
    counts cached=3 written=3
    says 'in/a.spv: its output is missing'
    says 'in/b.spv: its output was changed'
    is_fresh in
}

test_removes_a_stale_output() {
    run 0 in -o out
    invalidate in/a.spv
    run 1 in -o out
    counts invalid=1 cached=2
    says 'spvmill: in/a.spv: word '
    holds out b.spv sub/c.spv
    cp stderr first
    run 1 in -o out
    counts invalid=1 cached=2
    cmp first stderr
}

test_queues_each_failure_once() {
    need sqlite3
    invalidate in/a.spv
    cp in/a.spv in/twin.spv
    poke in/b.spv 5 '\x63'
    echo '#version 450' >in/text.spv
    run 1 in -o out
    counts invalid=3 unsupported=1
    run 1 in -o out -Os
    equal "$(sql 'SELECT verdict, state FROM queue ORDER BY 1')" $'invalid|waiting\nunsupported|waiting'
    sql "SELECT writefile('queued', data) FROM queue JOIN queue_modules USING (input_hash)
         WHERE verdict = 'invalid'" >stdout
    cmp queued in/a.spv
}

test_keeps_invalid_modules_on_request() {
    invalidate in/a.spv
    run 1 in -o out
    run 0 in -o out --keep-invalid
    counts invalid=1 written=1
    says 'warning: '
    cmp in/a.spv out/a.spv
    run 0 in -o out --keep-invalid
    counts written=0
    run 2 in -o out --keep-invalid --strip-debug
    says 'transforming pass'
}

test_prunes_only_its_own() {
    mkdir other
    cp in/a.spv other/o.spv
    run 0 other -o out
    run 0 in -o out
    cp in/a.spv out/users.spv
    poke out/b.spv 40 x
    rm -r in/b.spv in/sub
    run 0 in -o out
    holds out a.spv b.spv o.spv sub/c.spv users.spv
    run 0 in -o out --prune
    counts pruned=1
    says 'b.spv: warning: not pruned'
    holds out a.spv b.spv o.spv users.spv
    [[ ! -e out/sub ]]
    rm other/o.spv
    run 0 in -o out --prune
    holds out a.spv b.spv users.spv
}

test_prunes_to_make_way() {
    run 0 in -o out
    mv in/a.spv moved
    mkdir in/a.spv
    mv moved in/a.spv/a.spv
    run 0 in -o out --prune
    is_fresh in
    mv in/a.spv/a.spv moved
    rmdir in/a.spv
    mv moved in/a.spv
    run 0 in -o out --prune
    is_fresh in
}

test_works_in_place() {
    cp -r in original
    chmod 640 in/a.spv
    run 2 in -o in
    says 'use --in-place'
    diff -r in original
    run 0 in --in-place
    counts optimized=3 written=3
    made_from in/sub/c.spv original/sub/c.spv -O
    equal "$(stat -c %a in/a.spv)" 640
    touch in/b.spv
    run 0 in --in-place
    counts cached=3 written=0
    run 2 in -o in
    invalidate in/a.spv
    run 1 in/a.spv in/sub --in-place --prune
    holds in a.spv b.spv sub/c.spv
    echo sub/c.spv >in/list
    run 0 --manifest in/list --in-place --strip-debug
    counts written=1
    holds in a.spv b.spv list sub/c.spv
}

test_traces_the_modules_that_it_optimises() {
    run 0 in/a.spv -o out
    run 0 in -o out -j 2 --print-all --time-report
    counts optimized=2 cached=1
    equal "$(grep -Eo 'optimising it|^; IR after last|^total' stderr | tr '\n' /)" \
        'optimising it/; IR after last/total/optimising it/; IR after last/total/'
    says 'in/sub/c.spv: optimising it into sub/c.spv'
    is_fresh in
}

test_changes_nothing_in_a_dry_run() {
    exits 0 "$SPVMILL" run in -o out --dry-run --stamp stamp
    prints 'would write sub/c.spv'
    [[ ! -e out && ! -e cache.db && ! -e stamp ]]
    run 0 in -o out
    cp cache.db before
    rm in/a.spv
    exits 0 "$SPVMILL" run in -o out --dry-run --prune
    prints 'would remove a.spv'
    holds out a.spv b.spv sub/c.spv
    cmp before cache.db
}

test_selects_by_glob() {
    cp in/a.spv in/sub/d.bin
    run 0 in -o one --include '*.bin' --include a.spv
    holds one a.spv sub/d.bin
    run 0 in -o two --exclude sub --exclude 'b.*'
    holds two a.spv
    counts passed_over=3
    run 0 in -o one --exclude sub --prune
    holds one a.spv b.spv sub/d.bin
}

test_a_glob_may_be_as_a_shell_completes_it() {
    local glob

    mkdir -p in/deep/sub
    cp in/a.spv in/deep/sub
    for glob in sub/ ./sub ./sub/; do
        rm -rf out
        run 0 in -o out --exclude "$glob"
        holds out a.spv b.spv deep/sub/a.spv
    done
    run 0 in -o other --include '**/sub/'
    holds other deep/sub/a.spv sub/c.spv
}

test_does_not_walk_its_outputs() {
    run 0 in -o in/out
    run 0 in -o in/out
    counts total=3
}

test_refuses_outputs_that_collide() {
    cp in/b.spv in/sub/a.spv
    run 2 in/a.spv in/sub/a.spv -o out
    says 'would both be written to a.spv'
    cp in/a.spv sub
    run 2 in sub -o out
    says 'must be a folder'
    [[ ! -e out ]]
    run 0 in/a.spv ./in/a.spv -o out
    counts total=1
}

test_refuses_wrong_calls() {
    run 2 in
    says 'with -o'
    run 2 -o out
    run 2 in -o out --shard 0/2
    run 2 in -o out --prun
    says 'did you mean --prune?'
    run 2 in -o in/a.spv
    says 'Not a directory'
}

test_shows_progress_only_on_a_terminal() {
    need script
    TERM=xterm exits 0 script -qec "'$SPVMILL' run in -o out" /dev/null
    prints '] 1/3'
    prints ' left'
    exits 0 "$SPVMILL" run in -o other -q
    is_silent
    [[ ! -s stdout ]]
}

run_tests "$@"
