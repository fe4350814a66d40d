# common.bash: what the end-to-end tests share. Each function named test_* runs in a new folder,
# which has three example shaders below in/, and a cache of its own.
# Arguments to a script choose among its tests.

SPVMILL=${SPVMILL:-$PWD/spvmill}
SPVMILL_SOURCE=${SPVMILL_SOURCE:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
export FAULTY=${SPVMILL%/*}/tests/program/spvmill-faulty
EXAMPLES=$SPVMILL_SOURCE/doc/examples/spirv
# These flags give another result if they are applied twice.
# shellcheck disable=SC2034
SHIFT=(--switch-descriptorset=1:2 --switch-descriptorset=0:1)
unset MAKEFLAGS MFLAGS MAKELEVEL

fail() {
    echo "lines ${BASH_LINENO[*]}: $*" >&2
    tail -n 8 stdout stderr >&2 || true
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 0
}

need() {
    command -v "$1" >/dev/null || skip "there is no $1"
}

is_sanitized() {
    grep -qa __asan_init "$SPVMILL"
}

need_labels() {
    python3 -c 'import os; os.setxattr(".", "user.test", b"")' 2>/dev/null ||
        skip 'extended attributes cannot be set here'
}

# exits STATUS COMMAND...: runs it, with its output in the files stdout and stderr.
exits() {
    local status=0

    "${@:2}" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "exit status $status, not $1: ${*:2}"
}

# run STATUS ARGUMENTS...: spvmill run, with its summary as JSON.
run() {
    exits "$1" "$SPVMILL" run --json "${@:2}"
}

# counts NAME=NUMBER...: what the last JSON object has.
counts() {
    local pair

    for pair; do
        grep -Eq "\"${pair%=*}\": ${pair#*=}[,}]" stdout || fail "expected $pair"
    done
}

says() {
    grep -Fq -- "$1" stderr || fail "expected on stderr: $1"
}

prints() {
    grep -Fq -- "$1" stdout || fail "expected on stdout: $1"
}

is_silent() {
    [[ ! -s stderr ]] || fail "expected nothing on stderr"
}

equal() {
    [[ $1 == "$2" ]] || fail "got \"$1\", not \"$2\""
}

# holds FOLDER PATH...: it has exactly these files.
holds() {
    equal "$(cd "$1" && find . ! -type d | LC_ALL=C sort | cut -c 3-)" "$(printf '%s\n' "${@:2}")"
}

# made_from OUTPUT INPUT FLAGS...: it is what "spvmill opt" makes.
made_from() {
    "$SPVMILL" opt "${@:3}" "$2" -o - | cmp - "$1" || fail "$1 is not $2 after ${*:3}"
}

# is_fresh ARGUMENTS...: out/ is what a run with no cache writes to an empty folder.
is_fresh() {
    rm -rf fresh
    "$SPVMILL" run -q --no-cache "$@" -o fresh 2>/dev/null || true
    diff -r fresh out || fail "out/ differs from a fresh run's"
}

# poke FILE OFFSET BYTES: overwrites some bytes, which are given as for printf's %b.
poke() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# plant FILE NUMBER: marks a module for one of the faults of faults.c.
plant() {
    poke "$1" 8 "\\x0$2\\x00\\x57\\x7e"
}

# invalidate FILE: lowers its id bound, so that it is still a module but not a valid one.
invalidate() {
    poke "$1" 12 '\x05\x00\x00\x00'
}

# many FOLDER COUNT: that many different modules.
many() {
    local n

    mkdir -p "$1"
    for ((n = 1; n <= $2; n++)); do
        cp in/a.spv "$1/$n.spv"
        poke "$1/$n.spv" 8 "$(printf '\\x%02x\\x%02x\\x01' $((n % 256)) $((n / 256)))"
    done
}

# From here on, files' permissions bind spvmill even if the tests are run by root.
as_user() {
    ((EUID == 0)) || return 0
    setpriv --bounding-set=-all true || skip 'root cannot give up its powers here'
    printf '#!/bin/sh\nexec setpriv --bounding-set=-all "%s" "$@"\n' "$SPVMILL" >as-user
    chmod +x as-user
    SPVMILL=$PWD/as-user
}

need_small_disk() {
    mkdir small
    unshare -rm mount -t tmpfs none small 2>/dev/null || skip 'a file system cannot be mounted here'
}

# on_small_disk SIZE SCRIPT: runs it where the folder small/ is a file system of that size, which no
# other process sees. Afterwards small/ has a copy of what was on it.
on_small_disk() {
    local status=0

    SPVMILL=$SPVMILL unshare -rm bash -ec \
        "mount -t tmpfs -o size=$1 none small; trap 'cp -r small copy' EXIT; $2" || status=$?
    mv -T copy small
    return "$status"
}

sql() {
    sqlite3 "${2:-$SPVMILL_CACHE}" "$1"
}

run_tests() {
    local name names=("$@") failed=0 top

    (($# > 0)) || mapfile -t names < <(compgen -A function test_)
    top=$(mktemp -d)
    chmod 755 "$top"
    # shellcheck disable=SC2064
    trap "chmod -R u+rwx '$top'; rm -rf '$top'" EXIT
    for name in "${names[@]}"; do
        mkdir -p "$top/$name/in/sub"
        (
            set -eu -o pipefail -o errtrace
            trap '((BASH_SUBSHELL > 1)) || echo "line $LINENO: $BASH_COMMAND failed" >&2' ERR
            cd "$top/$name"
            export SPVMILL_CACHE=$PWD/cache.db
            cat "$EXAMPLES/screen.vert.spv" >in/a.spv
            cat "$EXAMPLES/tonemap.frag.spv" >in/b.spv
            cat "$EXAMPLES/blur.frag.spv" >in/sub/c.spv
            "$name"
        )
        # Within a condition, "set -e" would have no effect in the test.
        # shellcheck disable=SC2181
        if (($? == 0)); then
            echo "ok $name"
        else
            echo "FAILED $name"
            failed=1
        fi
    done
    return "$failed"
}
