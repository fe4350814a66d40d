#!/usr/bin/env bash
# in_place.sh: where an output replaces its input, nothing is lost or transformed twice.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

prepare() {
    run 0 in -o right --no-cache "${SHIFT[@]}"
    "$SPVMILL" opt "${SHIFT[@]}" right/b.spv -o twice.spv
    ! cmp -s right/b.spv twice.spv || fail "the flags must change their own result"
}

test_results_are_known_without_the_cache() {
    need_labels
    prepare
    run 0 in --in-place --no-cache "${SHIFT[@]}"
    is_silent
    counts optimized=3 "bytes_in=$(cat "$EXAMPLES"/{screen.vert,tonemap.frag,blur.frag}.spv | wc -c)"
    run 0 in --in-place --no-cache "${SHIFT[@]}"
    counts written=0 "bytes_in=$(cat "$EXAMPLES"/{screen.vert,tonemap.frag,blur.frag}.spv | wc -c)"
    echo 'not a cache' >cache.db
    run 0 in --in-place "${SHIFT[@]}"
    diff -r right in
}

test_results_are_known_under_another_name() {
    need_labels
    prepare
    run 0 in/sub --in-place "${SHIFT[@]}"
    run 0 in --in-place "${SHIFT[@]}"
    mv in moved
    run 0 moved --in-place "${SHIFT[@]}"
    counts written=0
    diff -r right moved
}

test_a_file_that_is_compiled_anew_is_no_result() {
    prepare
    run 0 in --in-place --no-cache "${SHIFT[@]}"
    cat "$EXAMPLES/blur.frag.spv" >in/b.spv
    run 0 in/b.spv --in-place --no-cache "${SHIFT[@]}"
    cmp in/b.spv right/sub/c.spv
}

test_other_flags_are_applied() {
    prepare
    run 0 in --in-place "${SHIFT[@]}"
    run 0 in --in-place --strip-debug
    made_from in/b.spv right/b.spv --strip-debug
}

test_a_warning_where_results_cannot_be_known() {
    NO_LABELS=1 exits 0 "$FAULTY" run in/b.spv --in-place
    is_silent
    NO_LABELS=1 exits 0 "$FAULTY" run in --in-place --no-cache --strip-debug
    equal "$(grep -c 'would run the passes on them again' stderr)" 1
}

test_a_crash_repeats_nothing() {
    plant in/sub/c.spv 3
    "$SPVMILL" opt "${SHIFT[@]}" in/b.spv -o once.spv
    NO_LABELS=1 exits 1 "$FAULTY" run -j 1 in --in-place --no-cache "${SHIFT[@]}"
    says 'ended early'
    cmp once.spv in/b.spv
}

test_an_edit_during_the_work_is_kept() {
    plant in/a.spv 6
    cp in/a.spv first.spv
    EDIT='cat in/b.spv >in/a.spv' exits 1 "$FAULTY" run in/a.spv --in-place --no-cache
    says 'it was changed while it was being optimised'
    cmp in/a.spv in/b.spv
    EDIT='cat in/b.spv >first.spv' exits 1 "$FAULTY" opt -O first.spv -o first.spv
    cmp first.spv in/b.spv
    holds in a.spv b.spv sub/c.spv
}

test_the_result_is_on_the_disk_before_the_input_goes() {
    local words command

    need strace
    strace true 2>/dev/null || skip 'strace does not work here'
    for words in 'run in/a.spv --in-place --no-cache' 'opt -O in/b.spv -o in/b.spv'; do
        read -r -a command <<<"$words"
        ASAN_OPTIONS=detect_leaks=0 exits 0 strace -f -o calls "$SPVMILL" "${command[@]}"
        equal "$(grep -Eo ' (fsync|rename)' calls | tr -d '\n')" ' fsync rename'
    done
}

# shellcheck disable=SC2016
test_a_full_file_system_costs_no_input() {
    need_small_disk
    ln -s small/in/a.spv link.spv
    exits 0 on_small_disk 64k 'cp -r in small
        cat /dev/zero >small/filler || true
        "$SPVMILL" run small/in --in-place || "$SPVMILL" opt -O link.spv -o link.spv || true'
    equal "$(grep -c 'spvmill: .*No space left on device' stderr)" 4
    diff -r in small/in
}

test_the_owner_stays() {
    chown 12345:54321 in/a.spv 2>/dev/null || skip 'only root can give a file away'
    chmod 444 in/a.spv
    run 0 in --in-place
    equal "$(stat -c %u:%g:%a in/a.spv)" 12345:54321:444
}

test_an_operand_beside_a_manifest_is_in_its_folder() {
    echo c.spv >in/sub/list
    cp -r in before
    exits 2 "$SPVMILL" run --in-place --manifest in/sub/list in/a.spv
    says "in/a.spv: error: it is outside the manifest's folder"
    diff -r before in
    echo b.spv >in/list
    run 0 --in-place --manifest in/list in/sub
    counts total=2 written=2
}

run_tests "$@"
