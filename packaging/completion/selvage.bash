# Bash completion for selvage. The program itself says what may come next.
# shellcheck shell=bash

_selvage() {
    local words=() word begun=${COMP_WORDS[COMP_CWORD]} answer
    # Bash makes three words of --name=value.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    [[ $begun != = ]] || begun=
    answer=$("${1/#\~\//$HOME/}" complete -- "${words[@]}" "$begun" 2>/dev/null)
    COMPREPLY=()
    case $answer in
    '') ;;
    :files) compopt -o default ;;
    :folders) compopt -o dirnames ;;
    *) mapfile -t COMPREPLY < <(cut -f 1 <<<"$answer") ;;
    esac
}

complete -F _selvage selvage
