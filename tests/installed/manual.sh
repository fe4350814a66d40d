#!/usr/bin/env bash
# manual.sh: the manual's commands, with those that need an installation or the developers' tools.
# shellcheck source=installed.bash
source "$(dirname "$0")/installed.bash"

THOROUGH=1 exec bash "$SPVMILL_SOURCE/tests/pages/manual.sh" "$@"
