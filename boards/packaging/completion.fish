function __spindle_complete
    set -l current (commandline -ct)
    spindle complete (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c spindle -a '(__spindle_complete)'
