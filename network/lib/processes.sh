# Starting and ending processes. Each has a name, a log, a process group and a record in pids/.
#
# Linux hands a pid out again, so a record also holds the boot's id and the process's start time,
# and no signal is sent unless all three match.

readonly STOP_PATIENCE_S=10

# process_stamp PID: prints what tells this process from any other. Fails if it has ended.
process_stamp() {
    local stat boot fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    read -r boot </proc/sys/kernel/random/boot_id
    read -r -a fields <<<"${stat##*) }" # proc(5): what follows the name, from field 3 on
    local state=${fields[0]} threads=${fields[17]} started=${fields[19]}
    # A zombie holds its ports and files until its last thread has gone.
    [[ $state != Z || $threads -gt 1 ]] && echo "$1 $boot $started"
}

# process_start NAME COMMAND...: leaves the pid in $!. The logs of earlier runs are kept.
process_start() {
    local log=$DIR/logs/$1.log
    if [[ -e $log ]]; then
        mv --backup=numbered -- "$log" "$log.old"
    fi
    : >"$log"
    setsid "${@:2}" </dev/null >>"$log" 2>&1 &
    process_stamp $! >"$DIR/pids/$1" || true # whoever waits for it reports an early end
}

# process_pid NAME: fails unless it is running.
process_pid() {
    local record
    { read -r record <"$DIR/pids/$1"; } 2>/dev/null || return 1
    [[ $(process_stamp "${record%% *}") == "$record" ]] && echo "${record%% *}"
}

process_running() {
    process_pid "$1" >/dev/null
}

# signal_group SIGNAL PID: a process that has only just been forked has no group of its own yet.
signal_group() {
    kill -s "$1" -- "-$2" 2>/dev/null || kill -s "$1" "$2" 2>/dev/null || true
}

# processes_end_by SIGNAL NAME...: fails if one of them outlasts our patience.
processes_end_by() {
    local name pid deadline=$((SECONDS + STOP_PATIENCE_S))
    for name in "${@:2}"; do
        if pid=$(process_pid "$name"); then
            signal_group "$1" "$pid"
        fi
    done
    for name in "${@:2}"; do
        while process_running "$name"; do
            ((SECONDS < deadline)) || return 1
            sleep 0.1
        done
    done
}

processes_stop() {
    processes_end_by TERM "$@" || processes_end_by KILL "$@" ||
        fail "cannot end every process recorded in $DIR/pids" "run this as the user who ran $NET up"
}

processes_stop_all() {
    local records=("$DIR"/pids/*)
    processes_stop "${records[@]##*/}"
}

# Ends what this very run started, even a process whose record a signal kept from being written.
processes_stop_children() {
    local pid
    for pid in $(jobs -pr); do
        signal_group KILL "$pid"
    done
    wait
} 2>/dev/null # bash would announce each one
