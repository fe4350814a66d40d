#!/usr/bin/env bash
# instrument.sh: the settings of the --inst-* flags, in manifests and in the cache's key.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# has_settings MODULE SET ID
has_settings() {
    "$SPVMILL" dis "$1" -o text
    grep -q "OpDecorate %inst_bindless_output_buffer DescriptorSet $2\$" text || fail "$1 lacks set $2"
    grep -Eq "OpStore %[0-9]+ %uint_$3\$" text || fail "$1 lacks the id $3"
}

test_each_shader_has_its_own_id() {
    cat >in/m.json <<'END'
{"flags": ["--inst-desc-idx-check", "--inst-descriptor-set", "5"],
 "shaders": ["b.spv", {"input": "b.spv", "output": "own.spv", "flags": ["--inst-shader-id=4000"]}]}
END
    run 0 --manifest in/m.json -o out
    has_settings out/b.spv 5 23
    has_settings out/own.spv 5 4000
}

test_another_setting_is_not_a_cached_result() {
    run 0 in/b.spv -o out --inst-desc-idx-check
    run 0 in/b.spv -o out --inst-desc-idx-check --inst-shader-id 99
    has_settings out/b.spv 7 99
    run 0 in/b.spv -o out --inst-desc-idx-check --inst-descriptor-set 6
    has_settings out/b.spv 6 23
    run 0 in/b.spv -o out --inst-desc-idx-check --inst-descriptor-set 7
    counts cached=1
    has_settings out/b.spv 7 23
}

test_a_wrong_value() {
    exits 2 "$SPVMILL" opt --inst-shader-id=sky in/b.spv -o out.spv
    says "--inst-shader-id=sky: it takes a whole number"
}

run_tests "$@"
