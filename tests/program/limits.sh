#!/usr/bin/env bash
# limits.sh: input past a limit is refused at once, and what a file claims costs nothing.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# From here on, each process has this many megabytes of addresses and 5 s of CPU time.
cap() {
    ulimit -t 5
    is_sanitized || ulimit -v $(($1 * 1000))
}

# nested DEPTH: a module with selections nested that deep.
nested() {
    awk -v depth="$1" 'BEGIN {
        print "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450"
        print "%void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool"
        print "%c = OpSpecConstantTrue %bool %f = OpFunction %void None %fn %entry = OpLabel"
        for (n = 0; n < depth; n++)
            printf "OpSelectionMerge %%m%d None OpBranchConditional %%c %%t%d %%m%d %%t%d = OpLabel\n",
                n, n, n, n
        while (n--)
            printf "OpBranch %%m%d %%m%d = OpLabel\n", n, n
        print "OpReturn OpFunctionEnd"
    }' | "$SPVMILL" as -o nested.spv
}

test_a_huge_file_is_not_read() {
    local command

    truncate -s 1000000001 in/huge.spv
    cap 64
    for command in 'opt -o x' val dis as; do
        # shellcheck disable=SC2086
        exits 1 "$SPVMILL" $command in/huge.spv
        says 'larger than the limit of 1 GB'
    done
    run 1 in -o out
    counts optimized=3 failed=1
    run 2 --manifest in/huge.spv -o out
    says 'larger than the limit of 256 MB'
    exits 2 "$SPVMILL" opt -Oconfig=in/huge.spv in/a.spv -o x
    says 'larger than the limit of 256 MB'
}

test_a_huge_id_bound_costs_nothing() {
    cap 32
    poke in/a.spv 12 '\xff\xff\x3f\x00'
    poke in/b.spv 12 '\xff\xff\xff\xff'
    run 1 -j 1 in -o out --strict
    counts optimized=2 invalid=1
    says 'the id bound is 4294967295, but the limit is 4194303 [limit-id-bound]'
    run 0 -j 1 in -o out --strict --max-id-bound=4294967295
    exits 0 "$SPVMILL" dis in/b.spv
    echo '%4000000000 = OpTypeVoid' | "$SPVMILL" as --preserve-numeric-ids -o huge.spv
    exits 0 "$SPVMILL" dis --raw-id huge.spv
    prints '%4000000000 = OpTypeVoid'
}

test_a_huge_array_costs_nothing() {
    local flag

    cap 32
    "$SPVMILL" as --target-env vulkan1.0 --preserve-numeric-ids \
        "$SPVMILL_SOURCE/tests/program/huge_claims.spvasm" -o huge.spv
    for flag in -O -Os --legalize-hlsl --scalar-replacement=0 --descriptor-scalar-replacement \
        --graphics-robust-access --copy-propagate-arrays --canonicalize-ids; do
        exits 0 "$SPVMILL" opt --strict --target-env vulkan1.0 "$flag" huge.spv -o out.spv
    done
}

test_nesting() {
    cap 100
    ulimit -s 256
    nested 1023
    exits 0 "$SPVMILL" opt --strict -O nested.spv -o out.spv
    nested 1024
    exits 1 "$SPVMILL" opt -O nested.spv -o out.spv
    says '[limit-nesting]'
    nested 20000
    exits 1 "$SPVMILL" val nested.spv
    says '[limit-nesting]'
    exits 0 "$SPVMILL" opt --strict -O --max-control-flow-nesting-depth=20000 nested.spv -o out.spv
}

# kernels COUNT VERSION: that many entry points, each with its reflection, which call a function
# that reads as many private variables. None lists them.
kernels() {
    awk -v count="$1" '
        function each(format) { for (n = 0; n < count; n++) printf format "\n", n, n, n, n }
        BEGIN {
            print "OpCapability Shader OpExtension \"SPV_KHR_non_semantic_info\""
            print "%set = OpExtInstImport \"NonSemantic.ClspvReflection.1\""
            print "OpMemoryModel Logical GLSL450"
            each("OpEntryPoint GLCompute %%k%d \"k%d\"")
            each("OpExecutionMode %%k%d LocalSize 1 1 1")
            each("%%name%d = OpString \"k%d\"")
            print "%void = OpTypeVoid %fn = OpTypeFunction %void %float = OpTypeFloat 32"
            print "%pointer = OpTypePointer Private %float"
            each("%%v%d = OpVariable %%pointer Private")
            print "%shared = OpFunction %void None %fn %start = OpLabel"
            each("%%x%d = OpLoad %%float %%v%d")
            print "OpReturn OpFunctionEnd"
            each("%%k%d = OpFunction %%void None %%fn %%l%d = OpLabel" \
                 " %%c%d = OpFunctionCall %%void %%shared OpReturn OpFunctionEnd")
            each("%%r%d = OpExtInst %%void %%set Kernel %%k%d %%name%d")
        }' | "$SPVMILL" as --target-env "$2" -o kernels.spv
}

test_entry_points_that_share_many_variables() {
    cap 200
    kernels 10000 spv1.3
    exits 0 "$SPVMILL" val --target-env vulkan1.1 kernels.spv
    kernels 10000 spv1.4
    exits 1 "$SPVMILL" val --target-env vulkan1.2 kernels.spv
    says '[interface-missing]'
}

test_a_deeply_nested_manifest() {
    head -c 100000 /dev/zero | tr '\0' '[' >m.json
    run 2 --manifest m.json -o out
    says 'maximum parsing depth reached'
}

test_many_threads_fit_the_limits_of_a_process() {
    many in/many 150
    cap 1000
    ulimit -S -n 20
    run 0 -j 128 in -o out
    is_silent
    counts written=153
}

# Each file has 300 kB of text that -O keeps.
test_memory_does_not_grow_with_the_tree() {
    local count

    ! is_sanitized || skip 'ASan holds on to what is freed'
    need /usr/bin/time
    {
        echo 'OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450'
        seq 60000 | tr -d '\n' | fold -w 60000 | sed 's/.*/OpSourceExtension "&"/'
    } | "$SPVMILL" as -o in/a.spv
    for count in 10 100; do
        many "tree$count" "$count"
        exits 0 /usr/bin/time -f %M -o "peak$count" "$SPVMILL" run -j 1 "tree$count" -o "out$count"
    done
    (($(du -sk out100 | cut -f 1) > 28000))
    (($(<peak100) - $(<peak10) < 14000)) || fail "$(<peak10) kB grew to $(<peak100)"
}

run_tests "$@"
