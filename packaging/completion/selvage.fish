# Fish completion for selvage. The program itself says what may come next.

function __selvage_complete
    set -l before (commandline -opc)
    set -l begun (commandline -ct)
    set -l option (string match -r -- '^--[^=]+=' "$begun")
    if test -n "$option"
        set -a before (string trim -r -c = -- $option)
        set begun (string replace -- $option '' "$begun")
    end
    set -l answer ($before[1] complete -- $before[2..-1] "$begun" 2>/dev/null)
    switch "$answer[1]"
        case :files
            printf '%s\n' "$option"(__fish_complete_path "$begun")
        case :folders
            printf '%s\n' "$option"(__fish_complete_directories "$begun")
        case '?*'
            printf '%s\n' $answer
    end
end

complete -c selvage -f -a '(__selvage_complete)'
