# commands.awk: lists the commands in a page of the manual, each as three fields that end in a NUL:
# "run" or "named", the command, and the output that the page shows for it.
#
# To be run are the lines of a block marked "sh" or indented, the lines of any other block that start
# with "$ " or with a program of ours, and the code that fills a cell of a table. Other code that
# starts with "spvmill" is only named.

function give(how, text, shown) {
    printf "%s%c%s%c%s%c", how, 0, text, 0, shown, 0
}

function finish() {
    if (command != "")
        give("run", command, output)
    command = output = ""
    is_prompted = 0
}

function add_line(line) {
    command = command (command == "" ? "" : "\n") line
    depth += (line ~ /(^|; )do( |$)/) - (line ~ /(^|; )done$/)
    if (depth == 0 && line !~ /\\$/)
        finish()
}

function scan_prose(line,    code, fills_cell) {
    while (match(line, /`[^`]+`/)) {
        code = substr(line, RSTART + 1, RLENGTH - 2)
        fills_cell = substr(line, 1, RSTART - 1) ~ /\| $/ && substr(line, RSTART + RLENGTH) ~ /^ \|/
        line = substr(line, RSTART + RLENGTH)
        if (fills_cell && code ~ /^(spvmill |\.\/|\.ci\/|make |cmake |meson |ninja$)/)
            give("run", code, "")
        else if (code ~ /^spvmill [a-z]/)
            give("named", code, "")
    }
}

/^```/ {
    finish()
    language = in_block ? "" : substr($0, 4)
    in_block = !in_block
    next
}
in_block && /^\$ / {
    finish()
    command = substr($0, 3)
    is_prompted = 1
    next
}
is_prompted { output = output $0 "\n"; next }
language == "sh" || (in_block && language == "" && /^(spvmill |build\/)/) { add_line($0); next }
in_block { next }
/^    / && (!in_paragraph || command != "") { add_line(substr($0, 5)); next }
{
    in_paragraph = $0 != ""
    scan_prose($0)
}
