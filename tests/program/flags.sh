#!/usr/bin/env bash
# flags.sh: the ways to write a flag and its value, and what is said of a wrong one.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# same_everywhere JOINED FLAG VALUE: the value may be the next argument, wherever flags are listed.
same_everywhere() {
    exits 0 "$SPVMILL" opt "$1" in/b.spv -o joined.spv
    exits 0 "$SPVMILL" opt "$2" "$3" in/b.spv -o apart.spv
    cmp joined.spv apart.spv
    printf '%s "%s"\n' "$2" "$3" >flags.txt
    exits 0 "$SPVMILL" opt -Oconfig=flags.txt in/b.spv -o apart.spv
    cmp joined.spv apart.spv
    exits 0 "$SPVMILL" run --no-cache "$2" "$3" in/b.spv -o out
    cmp joined.spv out/b.spv
    printf '{"flags": ["%s", "%s"], "shaders": ["in/b.spv"]}' "$2" "$3" >list.json
    exits 0 "$SPVMILL" run --no-cache --manifest list.json -o listed
    cmp joined.spv listed/in/b.spv
}

test_a_value_may_be_the_next_argument() {
    same_everywhere --loop-fusion=64 --loop-fusion 64
    same_everywhere '--set-spec-const-default-value=16:1 17:2' --set-spec-const-default-value \
        '0x10:1 17:2'
}

test_so_may_an_optional_number() {
    same_everywhere --loop-fission=4 --loop-fission 4
    same_everywhere --reduce-load-size=0.5 --reduce-load-size .5
    exits 2 "$SPVMILL" opt --loop-fission 0 in/b.spv -o b.spv
    says '--loop-fission=0: it takes a whole number'
    exits 0 "$SPVMILL" opt --scalar-replacement in/b.spv -o b.spv
    exits 0 "$SPVMILL" opt --scalar-replacement= in/b.spv -o empty.spv
    cmp b.spv empty.spv
}

# suggests WRONG RIGHT
suggests() {
    exits 2 "$SPVMILL" opt "$1" in/b.spv -o b.spv
    says "did you mean $2?"
    printf '{"flags": ["%s"], "shaders": ["in/b.spv"]}' "$1" >list.json
    exits 2 "$SPVMILL" run --manifest list.json -o out
    says "did you mean $2?"
}

test_a_wrong_flag_or_value_gets_the_nearest_spelling() {
    suggests --legalise-hlsl --legalize-hlsl
    suggests --eliminate-dead-code --eliminate-dead-code-aggressive
    suggests --O -O
    suggests --scalar-replacment=4 --scalar-replacement
    suggests --target-env=vulcan1.2 vulkan1.2
    suggests --skip-pass=inlne inline
}

test_a_misspelt_recipe_is_not_taken_for_an_output() {
    exits 2 "$SPVMILL" opt -os in/b.spv -o b.spv
    says 'two outputs, "s" and "b.spv"'
    [[ ! -e s && ! -e b.spv ]]
}

run_tests "$@"
