#!/usr/bin/env bash
# contents.sh: what "make install" gives.
# shellcheck source=installed.bash
source "$(dirname "$0")/installed.bash"

test_works_where_it_is_moved() {
    cp -a "$PREFIX" moved
    works_in "$PWD/moved"
}

test_libraries_export_the_header_and_no_more() {
    local declared

    declared=$(cc -E -P "$PREFIX/include/spvmill.h" | grep -v '^typedef' |
        grep -o 'spvmill_[a-z_]*(' | tr -d '(' | sort -u)
    equal "$(nm -D --defined-only -j "$PREFIX/lib/libspvmill.so" | sort)" "$declared"
    equal "$(nm -g --defined-only "$PREFIX/lib/libspvmill.a" | awk 'NF == 3 { print $3 }' | sort)" \
        "$declared"
}

test_library_needs_only_libc_and_has_no_variables() {
    equal "$(objdump -p "$PREFIX/lib/libspvmill.so" | awk '$1 == "NEEDED" { print $2 }' | sort | xargs)" \
        'libc.so.6 libm.so.6'
    equal "$(size -A "$PREFIX/lib/libspvmill.a" |
        awk '/^\.t?(data|bss)/ && !/\.ro/ { bytes += $2 } END { print bytes + 0 }')" 0
}

test_header_is_c_plus_plus_too() {
    need clang
    clang -x c++ -Wall -Wextra -Werror -fsyntax-only "$PREFIX/include/spvmill.h"
}

test_links_are_their_commands() {
    local command

    for command in opt val reduce as dis; do
        exits 0 "spvmill-$command" --help
        prints "Usage: spvmill $command"
    done
}

test_man_pages_have_every_word_of_the_help() {
    local command

    need groff
    for command in '' $(spvmill --help | awk '/^  [a-z]/ { print $1 }'); do
        exits 0 groff -man -ww -Tascii -P-cbou -rLL=2000n \
            "$PREFIX/share/man/man1/spvmill${command:+-}$command.1"
        is_silent
        equal "$(comm -23 <(spvmill help "$command" | grep -v '^[A-Z].*:$' | sed 's/^Usage://' |
            tr -s ' ' '\n' | sort -u) <(tr -s ' ' '\n' <stdout | sort -u))" ''
    done
}

# completes WORD...: what bash offers for the last.
completes() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _spvmill "$1" "${*: -1}" "${*: -2:1}" || true
    echo "${COMPREPLY[*]}"
}

test_completion() {
    # shellcheck source=../../packaging/completion/spvmill
    source "$PREFIX/share/bash-completion/completions/spvmill-val"
    equal "$(completes spvmill ca)" cache
    equal "$(completes spvmill cache ve)" verify
    equal "$(completes spvmill run in --depf)" --depfile
    equal "$(completes spvmill-opt --strip-deb)" --strip-debug
    equal "$(completes spvmill-val --strip-deb)" ''
    equal "$(completes spvmill run in)" ''
}

test_uninstall_leaves_nothing() {
    cp -a "$PREFIX" copy
    make -s -C "$BUILD" -o package/man/spvmill.1 uninstall prefix="$PWD/copy"
    holds copy
}

test_generated_pages_are_written_anew() {
    mkdir source
    cp -r "$SPVMILL_SOURCE/doc" source
    chmod -R u+w source
    sed -i '$d' source/doc/{passes,rules}.md
    exits 0 make -C "$BUILD" update-pages TEST_VARIABLES="SPVMILL_SOURCE='$PWD/source'"
    diff -r "$SPVMILL_SOURCE/doc" source/doc
}

run_tests "$@"
