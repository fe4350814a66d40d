#!/usr/bin/env bash
# manifests.sh: both kinds of manifest, as people write them.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_list() {
    printf '\xEF\xBB\xBF# shaders\r\n\r\n  a.spv  \r\nsub\\c.spv\r\n"b.spv"' >in/list.txt
    run 0 --manifest in/list.txt -o out
    holds out a.spv b.spv sub/c.spv
    is_fresh in
}

test_inputs_outside_the_manifests_folder() {
    printf '%s\n' ../a.spv "$PWD/in/sub/c.spv" >in/sub/list
    run 0 --manifest in/sub/list -o out
    holds out a.spv c.spv
    ln -s a.spv in/link.spv
    printf '%s\n' "$PWD/in/link.spv" "$PWD/in/sub" >in/list
    run 0 --manifest in/list -o absolute
    holds absolute link.spv sub/c.spv
}

test_flags_add_up() {
    echo --strip-debug >in/flags.cfg
    cat >in/m.json <<'END'
{"flags": ["-O", "-Oconfig=flags.cfg"],
 "shaders": ["a.spv", "sub/",
             {"input": "b.spv", "output": "low/b.spv", "flags": ["-Os"]},
             {"input": "b.spv", "output": "own\\", "flags": ["--compact-ids"], "inherit": false}]}
END
    run 0 --manifest in/m.json -o out --preserve-bindings
    holds out a.spv low/b.spv own/b.spv sub/c.spv
    made_from out/sub/c.spv in/sub/c.spv -O --strip-debug --preserve-bindings
    made_from out/low/b.spv in/b.spv -Os --strip-debug --preserve-bindings
    made_from out/own/b.spv in/b.spv --compact-ids --preserve-bindings
    need sqlite3
    equal "$(sql "SELECT flags FROM run_shaders JOIN results r ON r.id = result
                  JOIN pipelines p ON p.id = pipeline WHERE path = 'low/b.spv'")" \
        $'-Os\n--strip-debug\n--preserve-bindings'
}

test_a_missing_entry_fails_alone() {
    printf '%s\n' a.spv b.spv >in/list
    run 0 --manifest in/list -o out
    rm in/b.spv
    run 1 --manifest in/list -o out
    says 'in/b.spv: error: cannot read it: No such file'
    holds out a.spv
}

test_a_dropped_entry_is_pruned() {
    printf '%s\n' a.spv b.spv >in/list
    run 0 --manifest in/list -o out
    echo a.spv >in/list
    run 0 --manifest in/list -o out --prune
    holds out a.spv
}

# refuses MESSAGE JSON
refuses() {
    printf '%s' "$2" >in/m.json
    run 2 --manifest in/m.json -o out
    says "$1"
    [[ ! -e out ]]
}

test_errors_name_their_cause() {
    refuses 'line 1, column 22: error: not valid JSON' '{"shaders": ["a.spv",]}'
    refuses 'no comma after the last' '{"shaders": [],}'
    refuses 'no comments' '// mine'
    refuses 'write a backslash as' '{"shaders": ["sub\c.spv"]}'
    refuses 'an array named "shaders"' '["a.spv"]'
    refuses 'unknown key "flag"' '{"flag": [], "shaders": []}'
    refuses 'an array of strings' '{"flags": "-O", "shaders": []}'
    refuses 'shader 2: error: it needs an "input"' '{"shaders": ["a.spv", {"output": "x"}]}'
    refuses 'm.json: error: --nothing: there is no such flag' '{"flags": ["--nothing"], "shaders": []}'
    refuses 'did you mean --next-stage?' '{"flags": ["--next-stag=b.spv"], "shaders": []}'
    refuses 'a string of its own' '{"flags": ["-O --strip-debug"], "shaders": []}'
    echo '-O --strictt' >in/typo
    refuses 'typo: error: --strictt: there is no such flag; did you mean --strict?' \
        '{"flags": ["-Oconfig=typo"], "shaders": []}'
    refuses 'with different flags' '{"shaders": ["a.spv", {"input": "a.spv", "flags": ["-Os"]}]}'
    refuses 'would leave the folder' '{"shaders": [{"input": "a.spv", "output": "x/../../a.spv"}]}'
    refuses 'would leave the folder' "{\"shaders\": [{\"input\": \"a.spv\", \"output\": \"$PWD/x\"}]}"
    printf '\xFF\xFEa\0.\0s\0p\0v\0' >in/list
    run 2 --manifest in/list -o out
    says 'UTF-16'
    truncate -s 300M in/list
    run 2 --manifest in/list -o out
    says 'the limit of 256 MB'
}

run_tests "$@"
