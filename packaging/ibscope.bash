# shellcheck shell=bash
# Bash completion for ibscope. It asks the program, so it knows each command, option and field of the installed version.

_ibscope() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} choices
    if [ "$COMP_CWORD" -eq 1 ]; then
        choices="--help --version $("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -En 's/^  (-., )?(--[a-z0-9_-]+).*/\2/p')
    elif [[ $command == dump && $previous == -e ]]; then
        choices=$("$program" fields 2>/dev/null | grep -Eo '^[a-z0-9_]+\.[a-z0-9_.]+')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -o bashdefault -F _ibscope ibscope
