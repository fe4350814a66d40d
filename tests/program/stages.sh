#!/usr/bin/env bash
# stages.sh: --next-stage in opt, run, manifests and the queue.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# blind FILE: a fragment shader that has no input. in/a.spv has one output, uv, which in/b.spv reads.
blind() {
    "$SPVMILL" as - -o "$1" <<'END'
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main"
OpExecutionMode %main OriginUpperLeft
%void = OpTypeVoid
%t = OpTypeFunction %void
%main = OpFunction %void None %t
%entry = OpLabel
OpReturn
OpFunctionEnd
END
}

# locations FILE COUNT: it has that many variables with a location.
locations() {
    equal "$("$SPVMILL" dis "$1" | grep -c 'OpDecorate .* Location' || true)" "$2"
}

test_opt_in_any_order() {
    blind f.spv
    exits 0 "$SPVMILL" opt --next-stage f.spv in/a.spv -o alone.spv
    is_silent
    locations alone.spv 0
    made_from alone.spv in/a.spv -O --next-stage=f.spv
    made_from alone.spv in/a.spv --next-stage f.spv -O
    made_from in/a.spv in/a.spv --next-stage in/b.spv
    made_from in/a.spv in/a.spv --next-stage in/b.spv --next-stage f.spv
}

test_the_analysis_can_be_given_back() {
    exits 0 "$SPVMILL" opt --analyze-live-input in/b.spv -o same.spv
    says 'in/b.spv: note: Fragment:0.xy [live-inputs]'
    cmp in/b.spv same.spv
    made_from in/a.spv in/a.spv --next-stage-inputs Fragment:0.xy
    exits 0 "$SPVMILL" opt -Os --analyze-live-input --strip-debug in/b.spv -o small.spv
    equal "$(grep -c live-inputs stderr)" 1
}

test_opt_names_what_is_wrong() {
    touch out.spv
    exits 1 "$SPVMILL" opt --next-stage none.spv in/a.spv -o out.spv
    says 'in/a.spv: error: its next stage, none.spv, will not do: cannot read it: No such file'
    [[ ! -e out.spv ]] || fail 'a stale output is left'
    echo '#version 450' >f.frag
    exits 1 "$SPVMILL" opt --next-stage f.frag in/a.spv -o f.frag
    says 'it is GLSL source'
    [[ -e f.frag ]] || fail 'the next stage is gone'
    invalidate in/sub/c.spv
    exits 1 "$SPVMILL" opt --next-stage in/sub/c.spv in/a.spv -o out.spv
    says 'in/sub/c.spv, will not do: it is not valid'
    exits 1 "$SPVMILL" opt --next-stage in/a.spv in/b.spv -o out.spv
    says 'the next stage is a Vertex shader, which cannot follow a Fragment shader [next-stage]'
    exits 2 "$SPVMILL" opt --next-stage= in/a.spv -o out.spv
    says 'needs a value'
}

test_a_stage_that_does_not_match_gets_a_warning_each_time() {
    for _ in fresh cached; do
        run 0 in/a.spv --next-stage "$EXAMPLES/lit.frag.spv" -o out
        says 'in/a.spv: warning: the next stage reads location 1, where this stage has no output'
        made_from out/a.spv in/a.spv -O
    done
}

test_an_edit_of_the_next_stage_redoes_the_shader() {
    blind f.spv
    run 0 in/a.spv --next-stage f.spv -o out --depfile deps
    made_from out/a.spv in/a.spv -O --next-stage f.spv
    grep -qx 'f.spv:' deps || fail 'the depfile lacks the next stage'
    # Until the files are too old to be read again.
    sleep 0.2
    run 0 in/a.spv --next-stage f.spv -o out
    run 0 in/a.spv --next-stage f.spv -o out
    counts cached=1 written=0
    cp in/b.spv f.spv
    run 0 in/a.spv --next-stage f.spv -o out --explain
    counts optimized=1 written=1
    says 'in/a.spv: its next stage, f.spv, changed'
    made_from out/a.spv in/a.spv -O
    run 0 in/a.spv --next-stage in/b.spv -o out
    counts cached=1 written=0
    rm f.spv
    run 1 in/a.spv --next-stage f.spv -o out
    counts failed=1
    [[ ! -e out/a.spv ]] || fail 'a stale output is left'
    blind f.spv
    run 0 in/a.spv --next-stage f.spv -o out
    counts cached=1 written=1
    locations out/a.spv 0
}

test_manifest() {
    blind in/sub/f.spv
    cat >in/m.json <<'END'
{"shaders": [{"input": "a.spv", "output": "depth.spv", "next_stage": "sub\\f.spv"},
             {"input": "a.spv", "output": "flag.spv", "flags": ["-Os", "--next-stage", "sub/f.spv"]},
             {"input": "a.spv", "output": "both.spv", "next_stage": ["sub/f.spv", "b.spv"]},
             {"input": "a.spv", "output": "lost.spv", "next_stage": "none.spv"},
             "sub/f.spv", "b.spv"]}
END
    run 1 --manifest in/m.json -o out --depfile deps
    counts optimized=5 failed=1
    says 'its next stage, in/none.spv, will not do'
    holds out b.spv both.spv depth.spv flag.spv sub/f.spv
    locations out/depth.spv 0
    made_from out/flag.spv in/a.spv -Os --next-stage in/sub/f.spv
    made_from out/both.spv in/a.spv -O
    grep -qx 'in/none.spv:' deps || fail 'the depfile lacks the missing file'
    is_fresh --manifest in/m.json
    echo '{"shaders": [{"input": "a.spv", "next_stage": [true]}]}' >in/m.json
    run 2 --manifest in/m.json -o out
    says 'shader 1: error: "next_stage" must be the path of a module'
}

test_a_run_does_not_change_its_next_stages() {
    echo '{"shaders": [{"input": "a.spv", "next_stage": "../out/b.spv"}, "b.spv"]}' >in/m.json
    run 2 --manifest in/m.json -o out
    says 'a next stage cannot be an output of the same run; name its input, in/b.spv'
    run 2 --in-place in/a.spv --next-stage in/b.spv
    says '--in-place cannot go with a next stage'
    run 0 in/b.spv -o out
    rm in/b.spv
    run 0 in/a.spv --next-stage out/b.spv -o out --prune
    holds out a.spv b.spv
}

test_the_helper_process_has_it() {
    blind f.spv
    cp in/a.spv plain.spv
    plant in/a.spv 1
    exits 0 "$FAULTY" run --json -j 1 in/a.spv plain.spv --next-stage f.spv -o out
    counts optimized=1 fallback=1
    locations out/a.spv 1
    locations out/plain.spv 0
}

test_a_queued_module_outlasts_its_next_stage() {
    cp in/b.spv f.spv
    plant in/a.spv 1
    exits 0 "$FAULTY" run --json in/a.spv --next-stage f.spv -o out
    counts fallback=1
    rm f.spv
    exits 0 "$FAULTY" queue run
    exits 0 "$FAULTY" queue export bugs
    grep -q -- '--next-stage-inputs=Fragment:0.xy' bugs/*.txt || fail 'the command lacks the inputs'
    exits 1 bash -c "$(tail -n 1 bugs/*.txt | sed "s|^spvmill|\"\$FAULTY\"|")"
    says 'fallback'
}

run_tests "$@"
