#!/usr/bin/env bash
# report.sh: reports' figures against the files on disk; comparisons, budgets and users' text.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

report() {
    exits "$1" "$SPVMILL" report "${@:2}"
}

# value PATH: from the JSON in stdout.
value() {
    sql "SELECT json_extract(CAST(readfile('stdout') AS TEXT), '\$.$1')" :memory:
}

# each PATH COLUMNS [CLAUSES]: a query over an array in it, in which @name is a member.
each() {
    sql "$(sed -E "s/@([a-z_]+)/json_extract(value, '\$.\\1')/g" <<<"SELECT $2
        FROM json_each(CAST(readfile('stdout') AS TEXT), '\$.$1') ${3:-}")" :memory:
}

# opcodes FILE: one on each line from the first OpFunction on, lines aside, read without spvmill.
opcodes() {
    od -An -v -tu4 -w4 -j20 "$1" | awk 'rest-- > 0 { next }
        { op = $1 % 65536; rest = int($1 / 65536) - 1; code = code || op == 54 }
        code && op != 8 && op != 317 { print op }'
}

# count_of FILE CONDITION: the opcodes for which an awk condition on `op` holds.
count_of() {
    opcodes "$1" | awk "{ op = \$1 } $2 { n++ } END { print n + 0 }"
}

sizes_on_disk() {
    local path

    (cd out && find . -type f | cut -c 3- | LC_ALL=C sort) | while read -r path; do
        echo "$path|$1|$(stat -c %s "in/$path")|$(stat -c %s "out/$path")|$(
            count_of "in/$path" 1)|$(count_of "out/$path" 1)"
    done
}

agrees_with_disk() {
    local expected

    expected=$(sizes_on_disk "$1")
    report 0 --format json
    equal "$(each shaders '@path, @status, @bytes_in, @bytes_out, @instructions_in,
        @instructions_out')" "$expected"
    equal "$(value totals.bytes_in)" "$(find in -type f -exec cat {} + | wc -c)"
    equal "$(value totals.bytes_out)" "$(find out -type f -exec cat {} + | wc -c)"
    equal "$(each folders '@bytes_out' "WHERE @name = 'sub'")" "$(cat out/sub/* | wc -c)"
    equal "$(value 'largest[0]')" "$(sort -t '|' -k 4,4nr <<<"$expected" | awk -F '|' 'NR == 1 { print $1 }')"
    equal "$(each passes 'sum(@instructions_removed)')" \
        "$(awk -F '|' '{ n += $5 - $6 } END { print n }' <<<"$expected")"
}

test_figures_are_those_of_the_files() {
    local passes

    need sqlite3
    cp "$EXAMPLES"/{lit.frag,scan.comp}.spv in/sub
    run 0 in -o out
    agrees_with_disk optimized
    equal "$(each stages '@name, @shaders' 'ORDER BY 1' | xargs)" 'Fragment|3 GLCompute|1 Vertex|1'
    counts cache_hits=0
    passes=$(value passes)$(value rules)
    run 0 in -o out
    agrees_with_disk cached
    counts run=2 cache_hits=5
    equal "$(value passes)$(value rules)" "$passes"
    equal "$(value totals.seconds_saved)" "$(value totals.seconds)"
    equal "$(each passes '@name, @modules_changed, @instructions_removed' 'ORDER BY 1')" \
        "$(sql 'SELECT name, modules_changed, instructions_removed FROM run_passes
            WHERE run = 2 ORDER BY 1')"
    equal "$(each rules '@name, @hits' 'ORDER BY 1')" "$(sql 'SELECT name, sum(hits)
        FROM run_shaders JOIN result_rules USING (result) WHERE run = 2 GROUP BY 1 ORDER BY 1')"
    equal "$(sql 'SELECT out, cached FROM run_history WHERE run = 2')" "$(pwd -P)/out|5"
}

test_costly_metrics_are_made_once_and_outlive_eviction() {
    local file=out/sub/c.spv packed

    need sqlite3
    run 0 in -o out
    report 0
    equal "$(sql 'SELECT count(*) FROM metrics')" 0
    report 0 --shader sub/c.spv
    equal "$(sql 'SELECT count(*) FROM metrics')" 1
    exits 0 "$SPVMILL" cache gc --max-size 0
    report 0 --all-metrics --format json
    equal "$(each shaders '@path' 'WHERE @registers IS NULL AND @bytes_out > 0' | xargs)" 'a.spv b.spv'
    equal "$(each shaders '@arithmetic, @memory, @texture, @branch, @blocks, @loops, @functions' \
        'WHERE @registers > 0')" "$(for condition in 'op == 12 || op >= 109 && op <= 215' \
            'op >= 61 && op <= 64' 'op >= 87 && op <= 107 && op != 100' 'op == 250 || op == 251' \
            'op == 248' 'op == 246' 'op == 54'; do count_of $file "$condition"; done | paste -sd '|')"
    packed=$(gzip -n <$file | wc -c)
    equal "$(sql "SELECT abs(compressed_bytes - $packed) < $packed / 20 FROM run_metrics
        WHERE path = 'sub/c.spv'")" 1
    report 0 --all-metrics
    prints '2 unavailable'
}

# loads COUNT: a module that holds that many values at once.
loads() {
    local n

    {
        printf '%s\n' 'OpCapability Shader' 'OpMemoryModel Logical GLSL450' \
            'OpEntryPoint GLCompute %main "main" %v' 'OpExecutionMode %main LocalSize 1 1 1' \
            '%void = OpTypeVoid' '%fn = OpTypeFunction %void' '%f = OpTypeFloat 32' \
            '%p = OpTypePointer Workgroup %f' '%v = OpVariable %p Workgroup' \
            '%main = OpFunction %void None %fn' '%entry = OpLabel'
        for ((n = 0; n < $1; n++)); do echo "%x$n = OpLoad %f %v Volatile"; done
        for ((n = 0; n < $1; n++)); do echo "OpStore %v %x$n Volatile"; done
        printf '%s\n' OpReturn OpFunctionEnd
    } | "$SPVMILL" as - -o -
}

test_registers_are_the_peak_of_live_values() {
    need sqlite3
    loads 3 >in/a.spv
    run 0 in -o out
    loads 7 >in/a.spv
    run 0 in -o out
    report 1 --against 1 --metric registers --max-growth 133 --format json
    says 'a.spv: error: registers grew from 3 to 7'
    report 0 --against 1 --metric registers --max-growth 134%
    report 0 --against 1 --metric loops --format json
    equal "$(value hurt)" '[]'
    loads 9 >in/a.spv
    run 0 in -o out
    exits 0 "$SPVMILL" cache gc --max-size 0
    report 2 --against previous --metric registers --max-growth 1000 --format json
    equal "$(value unavailable)" '["a.spv"]'
}

test_planted_changes_are_listed_and_break_the_budget() {
    need sqlite3
    cp "$EXAMPLES/text.frag.spv" in/same.spv
    run 0 in -o out --label monday
    run 0 in/b.spv -o elsewhere
    cp "$EXAMPLES/lit.frag.spv" in/a.spv
    cp "$EXAMPLES/screen.vert.spv" in/b.spv
    invalidate in/sub/c.spv
    cp "$EXAMPLES/cull.comp.spv" in/new.spv
    run 1 in -o out
    for against in previous 1 monday; do
        report 0 --against $against --format json
        equal "$(value hurt)$(value helped)$(value lost)$(value gained)" \
            '["a.spv"]["b.spv"]["sub/c.spv"]["new.spv"]'
    done
    equal "$(each changes '@cause' | xargs)" 'input input input new'
    equal "$(value 'changes[0].after')" "$(stat -c %s out/a.spv)"
    report 1 --against previous --max-growth 5
    prints '1 helped, 1 hurt, 1 lost, 1 gained'
    equal "$(cut -d ' ' -f 2 stderr)" a.spv:
    report 1 --max-bytes $(($(stat -c %s out/a.spv) - 1))
    equal "$(cut -d ' ' -f 2 stderr)" a.spv:
    report 0 --max-bytes "$(stat -c %s out/a.spv)"
    report 0 --against previous --format csv
    equal "$(cut -d , -f 1,2 stdout | xargs)" \
        'path,outcome a.spv,hurt b.spv,helped sub/c.spv,lost new.spv,gained'
}

test_a_change_has_its_cause() {
    need sqlite3
    run 0 in -o out -O --strip-debug
    rm in/a.spv
    run 0 in -o out -O
    report 0 --against previous --format json
    equal "$(each changes '@outcome, @cause' | xargs)" 'hurt|flags hurt|flags lost|removed'
    equal "$(each changes '@path' "WHERE @outcome = 'hurt' ORDER BY 1.0 * @after / @before DESC")" \
        "$(each hurt value)"
    sql "UPDATE pipelines SET flags = '-O', build = id"
    report 0 --against previous --format json
    equal "$(value against.causes.spvmill.hurt)" 2
}

test_a_budget_that_cannot_be_checked_does_not_pass() {
    need sqlite3
    report 2 --max-bytes 1M
    run 0 in -o out
    report 2 --max-growth 5
    report 2 --max-growth 5 --against previous
    says 'nothing to compare against'
    report 2 --max-growth 5 --against 1
    run 0 in/sub -o other
    report 2 --max-growth 5 --against 1
    run 0 in -o out
    report 0 --max-growth 0 --against previous
    sql 'UPDATE runs SET complete = 0 WHERE id = 1'
    report 2 --max-growth 0 --against previous
    report 2 --max-growth 0 --against 1
    says interrupted
}

test_a_module_that_is_copied_through_twice_has_not_changed() {
    invalidate in/a.spv
    run 0 in -o out --keep-invalid
    run 0 in -o out --keep-invalid
    report 0 --against previous --metric instructions --max-growth 0
}

test_runs_and_shaders_are_chosen_by_name() {
    need sqlite3
    run 0 in -o out --label 2
    cp "$EXAMPLES/lit.frag.spv" in/a.spv
    run 0 in -o out
    run 0 in/sub -o other
    report 0 --format json --out out/
    equal "$(value run) $(value out)" "2 $(pwd -P)/out"
    report 0 --format json --run label:2
    equal "$(value run)" 1
    report 0 --run 2
    says 'write label:2'
    report 0 --runs --out out --format csv
    equal "$(cut -d , -f 1 stdout | xargs)" 'run 1 2'
    for name in a.spv in/a.spv out/a.spv; do
        report 0 --out out --shader $name --format json
        equal "$(each history '@run, @bytes_in' | xargs)" \
            "1|$(stat -c %s "$EXAMPLES/screen.vert.spv") 2|$(stat -c %s in/a.spv)"
    done
    equal "$(each passes 'sum(@instructions_removed)')" \
        $(($(count_of in/a.spv 1) - $(count_of out/a.spv 1)))
    report 2 --shader a.spv
    says 'no shader a.spv in run 3'
    for wrong in '--run 9' '--out nowhere' '--format xml' '--runs --against 1' '-o cache.db' \
        '--against 1 --metric byte' '--against 1 --max-growth much' '--runs --format html' out; do
        # shellcheck disable=SC2086
        report 2 $wrong
    done
    report 0 -o named.JSON
    equal "$(head -c 9 named.JSON)" '{"run": 3'
}

test_an_input_with_two_outputs_is_ambiguous() {
    echo '{"shaders": [{"input": "in/a.spv", "output": "y.spv"},
        {"input": "in/a.spv", "output": "z.spv"}]}' >list.json
    run 0 --manifest list.json -o out
    report 0 --shader in/a.spv
    says 'it has 2 outputs, of which this is y.spv'
}

test_duplicates_and_failures() {
    need sqlite3
    cp in/b.spv in/sub/twin.spv
    invalidate in/a.spv
    run 1 in -o out
    report 0 --format json
    equal "$(each duplicates '@paths')" '["b.spv","sub/twin.spv"]'
    equal "$(each failures '@path, @status')|$(value 'failures[0].reproducer.state')" 'a.spv|invalid|waiting'
    sql "UPDATE queue SET state = 'done', reduced = readfile('out/b.spv')"
    report 0
    prints '[id-bound]'
    prints 'OpCapability Shader'
}

test_users_text_stays_text() {
    local odd=$'=1+"2",\e[31m\n\xff\'--.spv'

    need sqlite3
    cp in/a.spv "in/$odd"
    run 0 in -o out --label $'@x\e]0;\'; DROP TABLE runs'
    for what in --top=99 --runs "--shader=$odd" --run=$'@x\e]0;\'; DROP TABLE runs'; do
        for format in text json csv; do
            report 0 "$what" --format $format
            equal "$(LC_ALL=C tr -d ' -~\n\r' <stdout)" ''
        done
    done
    sql '.import --csv stdout t' table.db
    equal "$(sql 'SELECT count(*), min(path) FROM t' table.db)" "4|'=1+\"2\",\\x1b[31m\\x0a\\xff'--.spv"
    report 0 --format json
    equal "$(value label)" $'@x\e]0;\'; DROP TABLE runs'
}

test_text_fits_the_terminal() {
    need script
    mv in/b.spv "in/$(printf 'long%.0s' {1..40})-end.spv"
    run 0 in -o out
    script -qec "stty cols 72; '$SPVMILL' report" /dev/null </dev/null | tr -d '\r' >stdout
    prints 'long-end.spv'
    equal "$(grep -v '^  into ' stdout | awk 'length > 72')" ''
}

test_a_read_only_cache_still_gives_every_metric() {
    run 0 in -o out
    chmod 400 cache.db
    as_user
    report 0 --all-metrics
    says 'cannot keep the metrics'
    prints registers
    ! grep -q unavailable stdout || fail 'some metric is unavailable'
}

# Whoever closes a cache deletes its log, unless a lock shows that another process has it open.
test_keeping_metrics_keeps_the_lock_on_the_cache() {
    local lost=''

    run 0 in -o out
    mkfifo pipe
    "$SPVMILL" report --all-metrics -o pipe &
    until [[ $(sql 'SELECT count(*) FROM metrics' 2>/dev/null) == 3 ]]; do
        kill -0 $!
        sleep 0.02
    done
    [[ -e cache.db-wal ]] || lost=1
    cat pipe >stdout
    wait $!
    [[ ! $lost ]] || fail 'the log was deleted under the report'
}

test_says_when_there_is_no_cache_yet() {
    report 2
    says 'there is no such file; "spvmill run" makes it'
}

run_tests "$@"
