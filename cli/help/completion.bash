# shellcheck shell=bash
# Completes clsweep's command line in bash, by asking the program.
_clsweep() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    if [[ $word == '<files>' ]]; then
      compopt -o filenames 2>/dev/null
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    else
      COMPREPLY+=("$word")
    fi
  done < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -F _clsweep clsweep
