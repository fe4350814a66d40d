#!/usr/bin/env bash
# reduce.sh: "spvmill reduce" under each test of interest, its limits, and its wrong calls.
# shellcheck disable=SC2016 # the scripts that it writes do the expanding
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

HAS=${SPVMILL%/*}/tests/reduce/has-opcodes
FMUL=133

size() {
    stat -c %s "$1"
}

is_small() {
    (($(size "$1") <= 300)) || fail "$1 has $(size "$1") bytes"
}

# script NAME LINES...: an executable one.
script() {
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

test_an_invalid_module_keeps_its_rule() {
    "$SPVMILL" dis in/b.spv | sed '0,/OpFMul/s//OpIMul/' | "$SPVMILL" as - -o bad.spv
    exits 1 "$SPVMILL" val bad.spv
    local rule
    rule=$(grep -o -m 1 '\[[a-z-]*\]$' stderr)
    exits 0 "$SPVMILL" reduce bad.spv -o small.spv
    prints "$(size bad.spv) -> $(size small.spv) bytes"
    is_small small.spv
    exits 1 "$SPVMILL" val small.spv
    says "$rule"
    says OpIMul
    "$SPVMILL" reduce -q - -o - <bad.spv | cmp - small.spv
}

test_the_environment_says_what_is_valid() {
    exits 0 "$SPVMILL" reduce in/b.spv -o small.spv --target-env vulkan1.3 -- "$HAS" log all $FMUL
    exits 0 "$SPVMILL" val --target-env vulkan1.3 small.spv
}

test_a_script_sees_only_valid_modules_and_any_job_count_gives_one_result() {
    script check "'$SPVMILL' val \"\$2\" || touch invalid" 'touch "$2.out"' \
        "exec '$HAS' \"\$1\" all $FMUL \"\$2\""
    mkdir tmp
    TMPDIR=$PWD/tmp exits 0 "$SPVMILL" reduce in/b.spv -o one.spv -j 1 -- ./check 'a log; $x'
    prints "in $(($(size 'a log; $x') - 1)) steps"
    mv stdout said
    exits 0 "$SPVMILL" reduce in/b.spv -o three.spv -j 3 -- "$HAS" log all $FMUL
    cmp one.spv three.spv
    cmp said stdout
    is_small one.spv
    "$HAS" log all $FMUL one.spv
    [[ ! -e invalid ]] || fail 'an invalid candidate was offered'
    rmdir tmp
}

test_a_peer_keeps_its_status_and_words() {
    script peer "'$HAS' log all $FMUL \"\${1#in=}\" && { echo 'bad multiply' >&2; exit 3; }" \
        'echo other; exit "$OTHER"'
    OTHER=4 exits 0 "$SPVMILL" reduce in/b.spv -o status.spv --peer-fails "'./peer' in={}"
    "$HAS" log all $FMUL status.spv
    OTHER=3 exits 0 "$SPVMILL" reduce in/b.spv -o words.spv --peer-fails ./peer --match '^bad m.*y$'
    cmp status.spv words.spv
    OTHER=3 exits 0 "$SPVMILL" reduce in/b.spv -o any.spv --peer-fails ./peer
    exits 1 "$HAS" log all $FMUL any.spv
    exits 1 "$SPVMILL" reduce in/b.spv -o none.spv --peer-fails ./peer --match divide
    says 'printed nothing that --match fits'
    says 'bad multiply'
}

test_a_peer_keeps_its_signal() {
    script peer "'$HAS' log all $FMUL \"\$1\" && kill -USR1 \$\$" 'kill -USR2 $$'
    exits 0 "$SPVMILL" reduce in/b.spv -o small.spv --peer-fails './peer {}'
    is_small small.spv
    "$HAS" log all $FMUL small.spv
}

test_a_test_that_hangs_is_killed_with_its_children() {
    script hang 'sleep 100 & echo $! >child' wait
    exits 1 "$SPVMILL" reduce in/a.spv -o small.spv --timeout 1 -- ./hang
    says 'did not end within the time limit'
    sleep 0.2
    [[ $(cut -d ' ' -f 3 "/proc/$(<child)/stat" 2>/dev/null) != [RS] ]] || fail 'a child lives on'
}

test_the_optimiser_keeps_falling_back() {
    WRONG_PASS=1 exits 0 "$FAULTY" reduce in/b.spv -o small.spv --opt-fails --strength-reduction
    is_small small.spv
    WRONG_PASS=1 exits 0 "$FAULTY" opt --strength-reduction small.spv -o out.spv
    says fallback
    exits 1 "$SPVMILL" reduce in/b.spv -o none.spv --opt-fails '-O --strip-debug'
    says 'does not fall back'
}

test_step_limit_and_kept_files() {
    exits 0 "$SPVMILL" reduce --step-limit=3 --temp-file-prefix=t_ -j 2 in/b.spv -o small.spv \
        "$HAS" log all $FMUL
    prints 'in 3 steps; the step limit was reached'
    cmp t_0000.spv in/b.spv
    [[ -e t_0003.spv ]] || fail 'a candidate is missing'
}

test_an_interruption_keeps_the_best_result() {
    script check '[ $(wc -c <"$1") -lt 1000 ] && [ -e gained ] && kill -TERM $PPID && sleep 100' \
        "'$HAS' log all $FMUL \"\$1\" || exit" '[ $(wc -c <"$1") -ge 1000 ] || cp "$1" gained'
    exits 143 "$SPVMILL" reduce in/b.spv -o small.spv -j 1 -- ./check
    prints 'the best result so far'
    cmp gained small.spv
}

test_inputs_that_cannot_be_reduced() {
    exits 1 "$SPVMILL" reduce in/a.spv -o small.spv
    says 'the module is valid'
    exits 1 "$SPVMILL" reduce in/a.spv -o small.spv -- false
    says 'not interesting: false exited with status 1'
    exits 1 "$SPVMILL" reduce in/a.spv -o small.spv --peer-fails true
    says 'it does not fail'
    echo '#version 450' >source.frag
    exits 1 "$SPVMILL" reduce source.frag -o small.spv
    says 'compile the GLSL first'
    invalidate in/a.spv
    exits 1 "$SPVMILL" reduce in/a.spv -o small.spv --fail-on-validation-error -- true
    says 'the input is invalid'
    [[ ! -e small.spv ]] || fail 'there is an output'
}

test_wrong_calls() {
    exits 2 "$SPVMILL" reduce in/a.spv -o ./in/a.spv -- true
    says 'the output is the input'
    exits 2 "$SPVMILL" reduce in/a.spv -o small.spv -- ./missing
    says 'cannot be started: No such file'
    exits 2 "$SPVMILL" reduce in/a.spv -o small.spv --peer-fails 'false {} | cat'
    says 'no shell reads it'
    exits 2 "$SPVMILL" reduce in/a.spv -o small.spv --peer-fails false --match '('
    says 'regular expression'
    exits 2 "$SPVMILL" reduce in/a.spv -o small.spv --opt-fails -O -- true
    says 'give one test'
    exits 2 "$SPVMILL" reduce in/a.spv -o small.spv --opt-fails --no-such-pass
    says --no-such-pass
    exits 2 "$SPVMILL" reduce in/a.spv -o small.spv --target-function=99999 -- true
    says 'no function with the id 99999'
}

run_tests "$@"
