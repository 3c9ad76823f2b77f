# shellcheck shell=bash
_spindle() {
	mapfile -t COMPREPLY < <(spindle complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _spindle spindle
