#!/usr/bin/env bash
# files.sh: inputs as people have them, and outputs that stay in their folder.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_wrong_files_are_named() {
    : >in/empty.spv
    head -c 1000 in/b.spv >in/cut.spv
    head -c 1001 in/b.spv >in/odd.spv
    cp "$EXAMPLES/../glsl/lit.frag" in/glsl.spv
    "$SPVMILL" dis in/a.spv -o in/text.spv
    echo 'version https://git-lfs.github.com/spec/v1' >in/lfs.spv
    echo DXBC1234 >in/dxil.spv
    LC_ALL=C sed -z 's/\n/\r\n/g' in/b.spv >in/crlf.spv
    { cat in/a.spv && head -c 12 /dev/zero; } >in/padded.spv
    truncate -s 2G in/huge.spv
    mkfifo in/fifo.spv
    ln -s nowhere in/dangling.spv
    run 1 in -o out
    counts optimized=3 invalid=9 failed=3
    holds out a.spv b.spv sub/c.spv
    says 'empty.spv: error: not a SPIR-V module: the file is empty'
    says 'odd.spv: error: the file is truncated'
    says 'glsl.spv: error: not a SPIR-V module: it is GLSL'
    says 'text.spv: error: not a SPIR-V module: it is SPIR-V assembly'
    says 'lfs.spv: error: not a SPIR-V module: it is a Git LFS pointer'
    says 'dxil.spv: error: not a SPIR-V module: it is DXIL'
    says 'crlf.spv: error: the module was mangled by line-end conversion'
    grep 'padded.spv' stderr | grep -q padding
    says 'huge.spv: error: cannot read it: it is larger than the limit of 1 GB'
    says 'fifo.spv: error: cannot read it: not a regular file'
    says 'dangling.spv: error: cannot read it: No such file'
    says 'cut.spv: '
}

test_no_special_file_blocks() {
    mkfifo in/fifo.spv
    ln -s /dev/zero in/zero.spv
    ln -s /dev/stdin in/stdin.spv
    mkdir out
    mkfifo out/a.spv
    printf '%s\n' fifo.spv zero.spv stdin.spv a.spv >in/list
    exits 1 timeout 60 "$SPVMILL" run --json --manifest in/list -o out </dev/zero
    counts failed=3 written=1
    equal "$(grep -c 'not a regular file' stderr)" 3
    made_from out/a.spv in/a.spv -O
    exits 1 timeout 60 "$SPVMILL" run in/fifo.spv /dev/zero -o out
    exits 1 timeout 60 "$SPVMILL" val in </dev/zero
    equal "$(grep -c 'not a regular file' stderr)" 3
}

test_an_output_behind_a_link_stays_linked() {
    ln -s in/b.spv link.spv
    exits 0 "$SPVMILL" opt -O in/a.spv -o link.spv
    [[ -L link.spv ]]
    made_from in/b.spv in/a.spv -O
    : >redirected
    ln redirected same
    "$SPVMILL" opt -O in/a.spv -o /dev/stdout >redirected
    cmp same in/b.spv
}

test_either_byte_order() {
    need objcopy
    objcopy -I binary -O binary --reverse-bytes=4 in/b.spv swapped.spv
    run 0 swapped.spv -o out
    made_from out/swapped.spv in/b.spv -O
}

test_an_input_that_changes_during_the_run() {
    plant in/a.spv 6
    cp in/a.spv first.spv
    sleep 0.1
    EDIT='cat in/b.spv >in/a.spv' exits 0 "$FAULTY" run in -o out
    made_from out/a.spv first.spv -O
    exits 0 "$FAULTY" run in first.spv -o out
    prints '4 cached'
    is_fresh in first.spv
}

test_any_name() {
    local name names=('a b' "it's \"so\"" "\$(x) #1" $'new\nline' 'тень 影' $'\xff\e[31m' '-o' 'a\b')

    for name in "${names[@]}"; do
        mkdir "in/$name"
        cp in/a.spv "in/$name/$name.spv"
    done
    run 0 in -o out
    run 0 in -o out -v
    counts cached=11 written=0
    says '\xff\x1b[31m.spv'
    for name in "${names[@]}"; do
        cmp out/a.spv "out/$name/$name.spv"
        rm -r "in/$name"
    done
    run 0 in -o out --prune
    is_fresh in
}

test_links_are_followed_without_looping() {
    ln -s .. in/sub/up
    ln -s sub in/again
    ln -s a.spv in/link.spv
    mkdir -p out/deep
    cp in/a.spv out/deep/x.spv
    ln -s ../out/deep in/outputs
    run 0 in -o out
    holds out a.spv again/c.spv b.spv deep/x.spv link.spv sub/c.spv
}

test_no_link_leads_a_write_outside() {
    mkdir out outside
    echo precious | tee outside/c.spv >outside/target
    ln -s ../outside out/sub
    ln -s ../outside/target out/a.spv
    ln outside/target out/b.spv
    run 1 in -o out
    says 'symbolic link'
    counts failed=1 written=2
    invalidate in/sub/c.spv
    run 1 in -o out
    equal "$(cat outside/*)" $'precious\nprecious'
}

test_no_link_leads_pruning_outside() {
    run 0 in -o out
    mv out/sub outside
    ln -s ../outside out/sub
    rm in/sub/c.spv
    run 0 in -o out --prune
    holds outside c.spv
}

test_an_input_is_never_replaced() {
    mkdir out
    cp in/a.spv out/link.spv
    ln -s ../out/link.spv in/link.spv
    run 2 in -o out
    cmp in/a.spv out/link.spv
    rm in/link.spv
    ln in/a.spv out/a.spv
    run 0 in -o out
    cmp in/a.spv out/link.spv
}

test_no_shard_replaces_the_input_of_another() {
    local n

    cp -r in original
    for n in 1 2 3 4; do
        printf '{"shaders": [{"input": "a.spv", "output": "b.spv"}, %s]}' \
            "{\"input\": \"b.spv\", \"output\": \"new/$n.spv\"}" >in/m.json
        "$SPVMILL" run -q --manifest in/m.json -o in --shard 1/2 2>>stderr || true
        "$SPVMILL" run -q --manifest in/m.json -o in --shard 2/2 2>>stderr || true
        cmp original/b.spv in/b.spv
    done
    equal "$(grep -c 'would replace this input' stderr)" 4
    [[ -d in/new ]] || fail "the two outputs never fell to different shards"
}

test_an_output_that_became_an_input_is_not_pruned() {
    echo '{"shaders": ["in/a.spv"]}' >m.json
    run 0 --manifest m.json -o out
    echo '{"shaders": [{"input": "out/in/a.spv", "output": "again.spv"}]}' >m.json
    run 0 --manifest m.json -o out --prune
    holds out again.spv in/a.spv
}

test_a_folder_in_the_way_stays() {
    mkdir -p out/a.spv
    touch out/a.spv/kept
    run 1 in -o out
    says 'Is a directory'
    holds out a.spv/kept b.spv sub/c.spv
}

test_an_unreadable_folder_is_not_taken_for_empty() {
    as_user
    run 0 in -o out
    chmod 0 in/sub in/a.spv
    run 1 in -o out --prune
    says 'in/sub: error: cannot read it: Permission denied'
    says 'in/a.spv: error: cannot read it: Permission denied'
    holds out b.spv sub/c.spv
}

test_an_output_that_cannot_be_read_is_pruned_later() {
    as_user
    run 0 in -o out
    rm in/a.spv
    chmod 0 out/a.spv
    run 1 in -o out --prune
    says 'out/a.spv: error: cannot remove it: Permission denied'
    chmod 644 out/a.spv
    run 0 in -o out --prune
    holds out b.spv sub/c.spv
}

# shellcheck disable=SC2016
test_a_full_file_system() {
    need_small_disk
    many in/many 60
    exits 1 on_small_disk 128k '"$SPVMILL" run in -o small/out --cache small/cache.db'
    says 'No space left on device'
    says 'warning: cannot'
    "$SPVMILL" run -q in -o out
    equal "$(diff -rq out small/out | grep -vc '^Only in out')" 0
    run 0 in -o small/out --cache small/cache.db
    diff -r out small/out
}

run_tests "$@"
