# Turns --help, in GOption's layout, into a manual page. Takes the variables name, job, others and version.

function roff(text) {
    gsub(/\\/, "&e", text)
    gsub(/-/, "\\-", text)
    gsub(/…/, "...", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function section(title) {
    print (literal ? ".EE\n" : "") ".SH \"" toupper(title) "\""
    current = title
    literal = 0
}

BEGIN {
    print ".TH " toupper(name) " 1 \"\" \"" version "\" \"User Commands\""
    section("Name")
    print name " \\- " job
}

sub(/^Usage: */, "") { section("Synopsis"); if ($0 == "") next }

/^[A-Z][^.]*:$/ { sub(/:$/, ""); section($0); next }

/^$/ { if (current == "Synopsis") section("Description"); else paragraph = 1; next }

current == "Synopsis" { sub(/^ +/, ""); print roff($0); next }

# An option or a command, then its description after two spaces or more.
current != "Examples" && match($0, /^  [^ ]+( [^ ]+)*  +/) {
    term = substr($0, 3, RLENGTH - 2)
    sub(/ +$/, "", term)
    print ".TP\n\\fB" roff(term) "\\fR\n" roff(substr($0, RLENGTH + 1))
    paragraph = 0
    next
}

{
    indented = sub(/^  /, "")
    if (literal && !indented) print ".EE"
    if (paragraph) print ".PP"
    if (indented && !literal) print ".EX"
    literal = indented
    paragraph = 0
    print roff($0)
}

END {
    section("See also")
    count = split(others, pages, " ")
    for (i = 1; i <= count; i++)
        print ".BR " pages[i] " (1)" (i < count ? "," : "")
}
