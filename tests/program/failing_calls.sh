#!/usr/bin/env bash
# failing_calls.sh: fails the Nth allocation, write and SQLite call of a command, and kills a run at
# its Nth write, for each N. See failing_calls.c.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# Only every STRIDE-th call is tried, and every SQLITE_STRIDE-th of SQLite's thousands of
# allocations. Under ASan a run takes many times as long.
stride=1
! is_sanitized || stride=13
stride=${STRIDE:-$stride}
long_stride=${SQLITE_STRIDE:-$((61 * stride))}

RUN=(run -j 1 --json --manifest now/m.json --prune -o now/out --cache now/cache.db)

# From before/, the run restores one output, replaces one, prunes one, and queues a module.
prepare_run() {
    mkdir now
    mv in now
    echo '{"flags": ["-O"], "shaders": [{"input": "in", "output": "."}]}' >now/m.json
    cp now/in/a.spv now/in/gone.spv
    exits 0 "$FAULTY" "${RUN[@]}"
    rm -r now/out/sub now/in/gone.spv
    cp "$EXAMPLES/text.frag.spv" now/in/b.spv
    poke now/in/a.spv 20 '\xff\x7f'
    mv now before
    run 1 --manifest before/m.json -o right --no-cache
    command=("${RUN[@]}")
}

# each_call VARIABLE STRIDE CHECK: runs `command` in a copy of before/, and then the check, which
# sees its `status` and its `errors`.
each_call() {
    local n status errors

    for ((n = 1; ; n += $2)); do
        rm -rf now
        cp -r before now
        status=0
        {
            declare -x "$1=$n"
            FIND_LEAKS=1 "$FAULTY" "${command[@]}" >stdout 2>stderr || status=$?
            unset "$1"
        } 2>/dev/null
        read -r -d '' errors <stderr || true
        # shellcheck disable=SC2064
        trap "echo at $1=$n >&2" EXIT
        [[ ! $errors =~ leaked|Sanitizer|runtime\ error|signal ]] || fail "it leaked or crashed"
        [[ $errors == *planted* ]] || break
        "$3"
    done
    trap - EXIT
    ((n > 1)) || fail "$1 had no effect"
    echo "$1: $((n - 1)) calls, in steps of $2"
}

next_run_mends_all() {
    exits 1 "$FAULTY" "${RUN[@]}"
    [[ $(<stderr) != *cache* ]] || fail "the cache has suffered"
    diff -r right now/out
}

outputs_are_right() {
    equal "$status" 1
    [[ $errors != *damaged* ]] || fail "a sound cache was taken for damaged"
    # Without the cache there is no telling what to prune.
    diff -r -x gone.spv right now/out
    next_run_mends_all
}

outputs_are_right_with_a_warning() {
    [[ $errors == *'warning: cannot'* ]] || fail "there is no warning"
    outputs_are_right
}

# An output may be missing only with a message, and an old one stay only if the run ended early.
outputs_are_right_or_reported() {
    local path

    [[ $errors != *damaged* ]] || fail "a sound cache was taken for damaged"
    ((status == 1)) || [[ $status == 2 && $errors == *memory* ]] || fail "exit status $status"
    for path in b.spv sub/c.spv; do
        if [[ -e now/out/$path ]]; then
            cmp -s {right,now/out}/$path || { ((status == 2)) && cmp {before,now}/out/$path; }
        else
            [[ $errors =~ memory|No\ space ]] || fail "$path is missing, with no word of why"
        fi
    done
    next_run_mends_all
}

outputs_are_whole() {
    equal "$status" 137
    cmp -s {right,now/out}/b.spv || cmp {before,now}/out/b.spv
    [[ ! -e now/out/sub/c.spv ]] || cmp {right,now/out}/sub/c.spv
    next_run_mends_all
    exits 0 "$FAULTY" cache verify --cache now/cache.db
}

test_allocations() {
    prepare_run
    each_call FAIL_ALLOCATION "$stride" outputs_are_right_or_reported
}

test_allocations_in_sqlite() {
    prepare_run
    each_call FAIL_SQLITE_ALLOCATION "$long_stride" outputs_are_right
}

test_sqlite_calls() {
    prepare_run
    each_call FAIL_SQLITE "$stride" outputs_are_right_with_a_warning
}

test_writes() {
    prepare_run
    each_call FAIL_WRITE "$stride" outputs_are_right_or_reported
    STAY_FAILED=1 each_call FAIL_WRITE "$stride" outputs_are_right_or_reported
}

test_kills() {
    prepare_run
    each_call KILL_AT_WRITE "$stride" outputs_are_whole
}

is_transformed_once() {
    cmp -s {right,now/in}/b.spv || cmp {before,now}/in/b.spv
    exits 0 "$FAULTY" "${command[@]}"
    diff -r right now/in
}

test_in_place() {
    mkdir before
    rm -r in/a.spv in/sub
    mv in before
    run 0 before/in -o right --no-cache "${SHIFT[@]}"
    command=(run now/in --in-place --cache now/cache.db "${SHIFT[@]}")
    # With no cache to begin with, these are also at the calls that make it.
    NO_LABELS=1 each_call KILL_AT_WRITE "$stride" is_transformed_once
    need_labels
    command=(run now/in --in-place --no-cache "${SHIFT[@]}")
    each_call KILL_AT_WRITE 1 is_transformed_once
    STAY_FAILED=1 each_call FAIL_WRITE 1 is_transformed_once
}

is_right_or_reported() {
    if ((status == 0)); then
        diff -r right now
    else
        [[ $errors =~ memory|No\ space ]] || fail "there is no word of why it failed"
        diff -r before now
    fi
}

test_single_modules() {
    local words

    mkdir before
    "$SPVMILL" dis in/a.spv -o a.spvasm
    mv in/a.spv a.spvasm before
    ln -s a.spv before/link.spv
    for words in 'opt -O now/link.spv -o now/link.spv' 'as now/a.spvasm -o now/link.spv' \
        'dis now/a.spv -o now/b.spvasm' 'val -j 1 now'; do
        read -r -a command <<<"$words"
        rm -rf now right
        cp -r before now
        exits 0 "$SPVMILL" "${command[@]}"
        mv now right
        each_call FAIL_ALLOCATION "$stride" is_right_or_reported
        [[ $words == val* ]] || each_call FAIL_WRITE 1 is_right_or_reported
    done
}

run_tests "$@"
