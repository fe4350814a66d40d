#!/usr/bin/env bash
# report_page.sh: the HTML report in headless Chromium, which must be on the PATH or in $CHROMIUM.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

CHROMIUM=${CHROMIUM:-$(command -v chromium chromium-browser | head -n 1)}
if [[ -z $CHROMIUM ]]; then
    echo 'skipped: there is no chromium'
    exit 77
fi

# browse FILE: leaves the page as drawn in stdout, and what it logged in `console`.
browse() {
    local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --enable-logging=stderr
        --user-data-dir="$PWD/profile" '--window-size=1200,900')

    # Chromium's sandbox refuses root.
    ((EUID != 0)) || options+=(--no-sandbox)
    HOME=$PWD exits 0 timeout 120 "$CHROMIUM" "${options[@]}" --dump-dom "file://$PWD/$1"
    sed -n 's/^.*:CONSOLE[^]]*\] "\(.*\)", source:.*/\1/p' stderr >console
    equal "$(grep -c :CONSOLE stderr)" "$(wc -l <console)"
}

test_it_sorts_filters_and_shows_names_as_text() {
    run 0 in -o out
    many in/many 22
    mkdir -p 'in/<!--<script>/x<'
    cp "$EXAMPLES/text.frag.spv" 'in/<!--<script>/x</script>.spv'
    cp "$EXAMPLES/lit.frag.spv" 'in/<img src=x onerror=alert(1)>.spv'
    rm in/a.spv
    invalidate in/b.spv
    run 1 in -o out --label '</script><b>@SCRIPT@'
    exits 0 "$SPVMILL" report --against previous -o report.html
    # The script has "<" only in strings, where it must not end the element.
    printf '<script>%s</script>\n' \
        "$(sed 's/</\\x3c/g' "$SPVMILL_SOURCE/tests/program/report_page.js")" >>report.html
    browse report.html
    equal "$(<console)" passed
}

test_a_run_with_no_outputs_has_a_page() {
    invalidate in/a.spv
    run 1 in/a.spv -o out
    exits 0 "$SPVMILL" report -o report.html
    browse report.html
    equal "$(<console)" ''
    prints '<circle'
}

run_tests "$@"
