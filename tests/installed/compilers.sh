#!/usr/bin/env bash
# compilers.sh: other compilers build the library without a warning.
# shellcheck source=installed.bash
source "$(dirname "$0")/installed.bash"

builds_with() {
    need "$1"
    make -s -C "$BUILD" WERROR=-Werror "library-by/$1"
}

test_clang() {
    builds_with clang
}

test_mingw() {
    builds_with x86_64-w64-mingw32-gcc
}

run_tests "$@"
