#!/usr/bin/env bash
# packages.sh: spvmill works from the tarball, from the .deb and from a clone.
# shellcheck source=installed.bash
source "$(dirname "$0")/installed.bash"

# installs_from SOURCE: with nothing but the system's packages, and quickly.
installs_from() {
    mkdir build
    (cd build && exits 0 "../$1/configure" --prefix="$PWD/../prefix" CFLAGS=-O0)
    exits 0 make -C build -j "$(nproc)" install
    rm -rf build "$1"
    works_in "$PWD/prefix"
}

test_deb() {
    need dpkg-shlibdeps
    exits 0 make -C "$BUILD" deb
    exits 0 dpkg-deb --field "$BUILD"/spvmill_*.deb Depends
    prints libsqlite3
    dpkg-deb --extract "$BUILD"/spvmill_*.deb root
    works_in "$PWD/root/usr"
    need cmake
    need glslangValidator
    exits 0 cmake -S "$SPVMILL_SOURCE/doc/examples/cmake" -B game -DCMAKE_PREFIX_PATH="$PWD/root/usr"
    grep -q "^spvmill_DIR.*/root/usr/" game/CMakeCache.txt
    exits 0 cmake --build game
    holds game/shaders blur.frag.spv screen.vert.spv
}

test_tarball() {
    exits 0 make -C "$BUILD" dist
    mkdir source
    tar -C source --strip-components=1 -xf "$BUILD/$(spvmill --version | tr ' ' -).tar.gz"
    if [[ -e $SPVMILL_SOURCE/.git ]]; then
        equal "$(git -C "$SPVMILL_SOURCE" ls-files ':!.*' ':!*/.*' | while read -r file; do
            [[ -e source/$file ]] || echo "$file"
        done)" ''
    fi
    installs_from source
}

test_clone() {
    [[ -e $SPVMILL_SOURCE/.git ]] || skip 'the source is not in git'
    git clone -q "file://$SPVMILL_SOURCE" source
    exits 0 autoreconf --install source
    installs_from source
}

run_tests "$@"
