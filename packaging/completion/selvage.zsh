#compdef selvage
# The program itself says what may come next.

local -a before answer
before=("${(@Q)words[2,CURRENT-1]}")
if compset -P 1 '--*='; then
    before+=("${IPREFIX%=}")
fi
answer=(${(f)"$(${(Q)~words[1]} complete -- "${before[@]}" "$PREFIX" 2>/dev/null)"})
case $answer[1] in
:files) _files ;;
:folders) _files -/ ;;
*)
    answer=("${(@)answer/$'\t'/:}")
    _describe selvage answer
    ;;
esac
