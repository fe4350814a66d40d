#!/usr/bin/env bash
# legalize.sh: each entry point in this folder's shaders is invalid as glslang compiles it, and valid
# for Vulkan after --legalize-hlsl. One whose name starts with "hopeless" must fail and say why.
set -euo pipefail

glslang=$(command -v glslang || command -v glslangValidator) || {
    echo "skipped: glslang is not installed"
    exit 77
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/raw" "$work/hopeless"

count=0
for source in "$SPVMILL_SOURCE"/tests/hlsl/*.hlsl; do
    stage=${source%.hlsl}
    while read -r entry; do
        folder=raw
        [[ $entry != hopeless* ]] || folder=hopeless
        "$glslang" -D -Od -V -S "${stage##*.}" -e "$entry" "$source" -o "$work/$folder/$entry.spv" \
            >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
        if "$SPVMILL" val --target-env vulkan1.0 "$work/$folder/$entry.spv" 2>/dev/null; then
            echo "$entry needs no legalising" && exit 1
        fi
        count=$((count + 1))
    done < <(sed -n 's/^\(PIXEL\|COMPUTE\)(\([a-z_]*\)).*/\2/p' "$source")
done

for recipe in "" -O -Os; do
    "$SPVMILL" run --no-cache --strict --legalize-hlsl ${recipe:+"$recipe"} "$work/raw" -o "$work/legal"
    "$SPVMILL" val --target-env vulkan1.0 "$work/legal"
    [[ -z $SPVMILL_PEER ]] || "$SPVMILL_PEER/spirv-val" --target-env vulkan1.0 "$work/legal"
done

for module in "$work"/hopeless/*.spv; do
    if "$SPVMILL" opt --legalize-hlsl "$module" -o "$work/none.spv" 2>"$work/log"; then
        echo "$module was not refused" && exit 1
    fi
    grep 'still needs legalising' "$work/log"
done
echo "$count shaders"
((count >= 40))
