#!/usr/bin/env bash
# commands.sh: opt, val, as and dis, and the help.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_every_command_has_help() {
    local command commands

    exits 0 "$SPVMILL" --help
    mapfile -t commands < <(sed -n 's/^  \([a-z]*\) .*/\1/p' stdout)
    ((${#commands[@]} > 5))
    for command in "${commands[@]}"; do
        exits 0 "$SPVMILL" "$command" --help
        prints "Usage: spvmill $command"
    done
    exits 2 "$SPVMILL" rum
    says 'did you mean run?'
}

test_a_link_is_its_command() {
    ln -s "$SPVMILL" spvmill-opt
    exits 0 ./spvmill-opt -O --target-env=vulkan1.3 in/b.spv -o b.spv
    made_from b.spv in/b.spv -O --target-env vulkan1.3
    (($(stat -c %s b.spv) < $(stat -c %s in/b.spv)))
}

test_opt_always_writes() {
    exits 0 "$SPVMILL" opt -O in/b.spv -o b.spv
    touch -d 2001-01-01 b.spv
    exits 0 "$SPVMILL" opt -O -o b.spv <in/b.spv
    [[ ! b.spv -ot in/b.spv ]]
    exits 0 "$SPVMILL" opt -O in/b.spv -o /dev/stdout
    cmp stdout b.spv
    exits 0 "$SPVMILL" opt -O in/b.spv -o in/b.spv
    cmp in/b.spv b.spv
    [[ ! -e cache.db ]]
}

test_opt_removes_a_stale_output_but_not_its_input() {
    invalidate in/a.spv
    exits 1 "$SPVMILL" opt -O in/a.spv -o in/b.spv
    exits 1 "$SPVMILL" opt -O in/a.spv -o in/a.spv
    holds in a.spv sub/c.spv
}

test_opt_shows_its_passes() {
    exits 0 "$SPVMILL" opt --strip-debug --print-all --time-report in/a.spv -o a.spv
    says '; IR before pass strip-debug'
    says '; IR after last pass'
    grep -Eq '^strip-debug +[0-9.]+ ' stderr
}

test_val_reports_every_file() {
    exits 0 "$SPVMILL" val in --target-env vulkan1.3 --relax-block-layout
    is_silent
    exits 1 "$SPVMILL" val --max-id-bound 3 <in/a.spv
    says '<stdin>: '
    invalidate in/a.spv
    invalidate in/sub/c.spv
    exits 1 "$SPVMILL" val -j 2 in missing.spv --max-errors 1
    equal "$(grep -c 'error: ' stderr)" 3
    says '3 of 4 modules did not pass'
    exits 1 "$SPVMILL" val --json in
    prints '{"path": "in/b.spv", "valid": true, "status": "valid", "diagnostics": []}'
    prints '{"path": "in/sub/c.spv", "valid": false, "status": "invalid", "diagnostics": [{'
}

test_text_goes_round() {
    "$SPVMILL" dis --raw-id in/b.spv | "$SPVMILL" as --preserve-numeric-ids
    cmp -i 20 out.spv in/b.spv
    exits 1 "$SPVMILL" as <<<OpNothing
    says 'line 1, column 1: error: '
}

test_text_commands_keep_their_input() {
    "$SPVMILL" dis in/b.spv -o b.spvasm
    exits 2 "$SPVMILL" as b.spvasm -o ./b.spvasm
    says 'the output is the input'
    exits 2 "$SPVMILL" dis in/b.spv -o in/b.spv
    "$SPVMILL" dis in/b.spv | cmp - b.spvasm
}

run_tests "$@"
