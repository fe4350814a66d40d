#!/usr/bin/env bash
# quick.sh: a batch of random programs under each recipe. Failures go to tests/random/failures.
set -eu

run() {
    ./random-programs ${SPVMILL_PEER:+-p} -o tests/random/failures "$@"
}

run -s 1 -n 150 -- -O
run -s 1001 -n 150 -- -Os
run -s 2001 -n 50 -l -- --strip-debug -O
run -s 3001 -n 50 -l -- --strip-debug -Os
run -s 4001 -n 150 -l -z 5 -r 4 -- --ccp --code-sink --strength-reduction --merge-branches \
    --loop-fission --loop-fission=4 --loop-fusion=64 --loop-invariant-code-motion --loop-peeling \
    --loop-unroll --loop-unroll-partial=3 --loop-unswitch
run -s 5001 -n 100 -z 6 -r 6 -- --inline --promote --simplify --copy-propagate-arrays \
    --eliminate-dead-members --merge-functions --reduce-load-size --resize-accesses \
    --simplify-globals --simplify-signatures
run -s 6001 -n 200 -z 6 -r 6
