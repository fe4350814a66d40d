# installed.bash: what the tests of an installed spvmill share. They run in the build folder.
# shellcheck source=../program/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../program/common.bash"

export SPVMILL
BUILD=${SPVMILL%/*}
# "make check-installed" installs there first.
PREFIX=$BUILD/package/prefix
export PATH=$PREFIX/bin:$PATH PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig

# works_in PREFIX: that installation runs the main job, and the C example builds against it.
works_in() {
    local flags libdir

    rm -rf out cache.db*
    exits 0 "$1/bin/spvmill" run --json in -o out
    counts total=3 optimized=3
    "$1/bin/spvmill-opt" -O in/b.spv -o - | cmp - out/b.spv
    "$1/bin/spvmill-val" out

    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name spvmill.pc)")
    libdir=$(pkg-config --variable=libdir spvmill)
    read -ra flags < <(pkg-config --cflags --libs spvmill)
    cc -std=c99 -Wall -Wextra -Werror "$SPVMILL_SOURCE/doc/examples/library/optimize.c" \
        "${flags[@]}" -o shared
    LD_LIBRARY_PATH=$libdir exits 0 ./shared <in/b.spv
    cmp stdout out/b.spv
    says 'words after the recipe'

    read -ra flags < <(pkg-config --static --cflags --libs spvmill)
    cc -static "$SPVMILL_SOURCE/doc/examples/library/optimize.c" "${flags[@]}" -o static
    exits 0 ./static <in/b.spv
    cmp stdout out/b.spv
}
