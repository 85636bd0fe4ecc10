# shellcheck shell=bash
# Completes clsweep's command line in bash, by asking the program.
_clsweep() {
  local word before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || before+=("=")
  COMPREPLY=()
  while IFS= read -r word; do
    if [[ $word == '<files>' ]]; then
      compopt -o filenames 2>/dev/null
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    else
      [[ $word != *= ]] || compopt -o nospace 2>/dev/null
      COMPREPLY+=("$word")
    fi
  done < <("${1/#\~/$HOME}" --complete "${before[@]}" "$2" 2>/dev/null)
}
complete -F _clsweep clsweep
