# commands.awk: lists the commands in a page of the manual, each as three fields that end in a NUL:
# its kind, its text, and the output that the page shows for it.
#
#   run     a line of a block marked "sh" or indented; a line of an unmarked block that starts with "$ "
#           or looks like a command; or a call of spvmill or of a script that fills a table's cell
#   named   any other code that looks like a command
#   block   the language of a block that is neither of those, nor data, nor an excerpt of a file

# A name or a path, and more words.
function looks_like_command(text) {
    return text ~ /^([A-Z_]+=[^ '"]* +)*[a-z.\/][-a-zA-Z0-9_.\/]* /
}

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
        if (fills_cell && code ~ /^(spvmill |\.\/|ninja$)/)
            give("run", code, "")
        else if (looks_like_command(code))
            give("named", code, "")
    }
}

/^ *```/ {
    finish()
    language = in_block ? "" : substr($0, index($0, "```") + 3)
    if (language !~ /^(sh|console|c|glsl|json|text|[a-z]+ .*)?$/)
        give("block", language, "")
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
language == "sh" || (in_block && language ~ /^(console)?$/ && (looks_like_command($0) || /^build\//)) { add_line($0); next }
in_block { next }
/^    / && (!in_paragraph || command != "") { add_line(substr($0, 5)); next }
{
    in_paragraph = $0 != ""
    scan_prose($0)
}
