# shellcheck shell=bash
# Completion for bash, and for zsh after bashcompinit. It asks the program for its verbs and options.
_lexatlas() {
    local word=${COMP_WORDS[COMP_CWORD]} words=
    if [ "$COMP_CWORD" = 1 ]; then
        words="--help --version $("${COMP_WORDS[0]}" --help | sed -nE 's/^  ([a-z-]+)  .*/\1/p')"
    elif [[ $word == -* ]]; then
        words="--help $("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^  (-. \[ )?(--[a-zA-Z0-9-]+).*/\2/p')"
    fi
    # shellcheck disable=SC2207 # No word has a blank, and zsh has no mapfile.
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _lexatlas lexatlas
