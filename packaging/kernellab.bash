# Completes commands and options from the program's own help, and file names otherwise.
_kernellab() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    if [[ $word == -* ]]; then
        choices=$(kernellab "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | grep -oE -- '--[a-z-]+')
    elif ((COMP_CWORD == 1)); then
        choices=$(kernellab --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _kernellab kernellab
