#!/usr/bin/env bash
# builds.sh: depfiles, stamps and the jobserver, with the real Make and Ninja.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

write_build_files() {
    local command="'$SPVMILL' run in -o out --prune --depfile out.d --stamp out.stamp -Oconfig=flags"

    echo -O >flags
    printf 'out.stamp:\n\t%s\n-include out.d\n' "$command" >Makefile
    printf 'rule run\n  command = %s\n  depfile = out.d\nbuild out.stamp: run\n' "$command" >build.ninja
}

# builds TOOL SUMMARY: the tool calls spvmill, and then has nothing to do.
builds() {
    exits 0 "$1"
    prints "$2"
    exits 0 "$1"
    equal "$(grep -c modules stdout)" 0
    sleep 0.02
}

follows_changes() {
    need "$1"
    write_build_files
    cp in/a.spv "in/a b#\$c:d (1).spv"
    builds "$1" '3 optimized'
    cp "$EXAMPLES/lit.frag.spv" in/sub/new.spv
    builds "$1" '1 optimized'
    cat in/b.spv >"in/a b#\$c:d (1).spv"
    builds "$1" '1 written'
    rm -r in/sub
    builds "$1" '2 pruned'
    echo --strip-debug >>flags
    builds "$1" '2 optimized'
    cp in/a.spv $'in/x;=%*\n\'$(touch hacked).spv'
    exits 0 "$1"
    cat in/b.spv >$'in/x;=%*\n\'$(touch hacked).spv'
    exits 0 "$1"
    [[ ! -e hacked ]]
    is_fresh in -O --strip-debug
}

test_make() {
    follows_changes make
}

test_ninja() {
    follows_changes ninja
}

test_the_stamp_goes_on_failure() {
    run 0 in -o out --stamp build/stamp
    [[ -e build/stamp ]]
    invalidate in/a.spv
    run 1 in -o out --stamp build/stamp
    [[ ! -e build/stamp ]]
}

test_the_stamp_and_the_depfile_cost_no_other_file() {
    local option

    for option in --stamp --depfile; do
        exits 2 "$SPVMILL" run "$option" in/a.spv in/b.spv -o out
        says "$option names a file to write"
        cmp in/a.spv "$EXAMPLES/screen.vert.spv"
    done
    mkfifo pipe
    exits 2 "$SPVMILL" run in -o out --stamp pipe
    says 'not a regular file'
    [[ -p pipe ]]
}

test_returns_the_tokens_of_a_fifo() {
    many in/many 40
    plant in/many/30.spv 1
    mkfifo slots
    exec 7<>slots
    printf xyz >&7
    MAKEFLAGS="-j4 --jobserver-auth=fifo:$PWD/slots" exits 0 "$FAULTY" run in -o out
    equal "$(timeout 1 dd bs=9 count=1 status=none <&7 | fold -w 1 | sort | tr -d '\n')" xyz
    MAKEFLAGS="-j4 --jobserver-auth=fifo:$PWD/slots" run 0 in -o other -Os
    counts optimized=43
}

test_takes_tokens_from_make() {
    need strace
    (($(nproc) > 1)) || skip 'there is one CPU'
    ! is_sanitized || skip 'under ASan there is one thread'
    strace -o calls true || skip 'strace does not work here'
    many in/many 60
    printf 'all:\n\t+strace -f -e trace=write -o calls "%s" run --no-cache in -o out\n' "$SPVMILL" >Makefile
    # The run could end before a second thread has had a turn.
    for _ in {1..20}; do
        exits 0 make -j 3
        is_silent
        if grep -q '"+", 1' calls; then return; fi
    done
    fail 'no token was taken and returned'
}

run_tests "$@"
