# man-page.awk: turns "spvmill --help", a form feed, and the help of `command` into a man page.

function escaped(text,    i, c, out) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "\"" ? "\\(dq" : c)
    }
    return "\\&" out
}

function section(name) {
    if (name != current)
        print ".SH " toupper(name)
    current = name
}

!in_page {
    if (/^  [a-z]+  /) {
        if ($1 == command)
            summary = substr($0, index($0, $2))
        else
            others = others ",\n\\fBspvmill\\-" $1 "\\fR(1)"
    }
    if ($0 == "\f") {
        in_page = 1
        name = "spvmill" (command ? "-" command : "")
        printf ".TH %s 1 \"\" \"%s\" \"User Commands\"\n.ad l\n.nh\n", toupper(name), version
        section("name")
        print name " \\- " (command ? escaped(summary) : "Optimise and validate SPIR-V modules")
    }
    next
}

/^$/ {
    after_blank = 1
    next
}

/^Usage: / || (current == "synopsis" && !after_blank) {
    section("synopsis")
    sub(/^(Usage:)? */, "")
    print escaped($0) "\n.br"
    next
}

after_blank && /^[A-Z].*:$/ {
    section(substr($0, 1, length($0) - 1))
    after_blank = 0
    next
}

# A row of a table: a name, and from two spaces on its help.
/^  [^ ]/ {
    row = substr($0, 3)
    gap = index(row "  ", "  ")
    print ".TP\n\\fB" escaped(substr(row, 1, gap - 1)) "\\fR"
    $0 = substr(row, gap)
    after_blank = 0
}

{
    if (current == "synopsis")
        section("description")
    else if (after_blank)
        print ".PP"
    after_blank = 0
    sub(/^ */, "")
    if ($0 != "")
        print escaped($0)
}

END {
    section("see also")
    print (command ? "\\fBspvmill\\fR(1)" others : substr(others, 3))
}
