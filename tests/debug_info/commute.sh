#!/usr/bin/env bash
# commute.sh [FOLDER]: optimising and then stripping gives the same bytes as stripping and then
# optimising. Without a folder of modules, it compiles the example shaders with full debug information.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

modules=${1-$work/debug}
if (($# == 0)); then
    glslang=$(command -v glslang || command -v glslangValidator) || {
        echo "skipped: glslang is not installed"
        exit 77
    }
    mkdir "$modules"
    for source in "$SPVMILL_SOURCE"/doc/examples/glsl/*; do
        for level in g gVS; do
            module=$modules/${source##*/}.$level.spv
            "$glslang" --quiet -V "-$level" --target-env vulkan1.1 "$source" -o "$module"
            # Old compilers write debug information that is not valid.
            "$SPVMILL" val "$module" 2>/dev/null || rm "$module"
        done
    done
fi

run() {
    "$SPVMILL" run --no-cache --strict "$@"
}

run --strip-debug "$modules" -o "$work/stripped"
for recipe in -O -Os; do
    run "$recipe" "$modules" -o "$work/optimised"
    [[ -z $SPVMILL_PEER ]] || "$SPVMILL_PEER/spirv-val" "$work/optimised"
    run --strip-debug --prune-declarations --compact-ids "$work/optimised" -o "$work/first"
    run "$recipe" --prune-declarations --compact-ids "$work/stripped" -o "$work/second"
    diff -r "$work/first" "$work/second"
done
