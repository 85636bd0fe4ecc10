#compdef clsweep
# Completes clsweep's command line in zsh, by asking the program.
local -a earlier=("${(@)words[2,CURRENT-1]}") found
[[ $PREFIX == --*=* ]] && earlier+=("${PREFIX%%=*}") && compset -P 1 '*='
found=(${(f)"$(${~words[1]} --complete "${earlier[@]}" "$PREFIX" 2>/dev/null)"})
compadd -- ${found:#"<files>"}
(( ${found[(Ie)<files>]} )) && _files
return 0
