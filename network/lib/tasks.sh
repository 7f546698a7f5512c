# Tasks: runs of Fabric's tools, side by side and under a time limit. They run in the background
# even when alone, because bash puts off a signal until a foreground command has ended.

readonly TASK_TIMEOUT_S=120
declare -A TASKS=()

# task_start NAME COMMAND...
task_start() {
    task_start_within "$TASK_TIMEOUT_S" "$@"
}

# task_start_within SECONDS NAME COMMAND...: the command runs in the network's folder.
task_start_within() {
    process_start "$2" env --chdir="$DIR" timeout --verbose --kill-after=5 "$1" "${@:3}"
    TASKS[$2]=$!
}

# tasks_finish GOAL [REMEDY] [HARMLESS]: waits for every task. One that fails ends the script,
# unless its output holds the text HARMLESS.
tasks_finish() {
    local name
    for name in "${!TASKS[@]}"; do
        if ! wait "${TASKS[$name]}" && ! log_holds "$name" "${3-}"; then
            fail_showing_log "$name" "cannot $1" "${2-}"
        fi
        rm -f -- "$DIR/pids/$name"
    done
    TASKS=()
}

# task_start_as_admin NAME PEER ARGUMENT...: Fabric's `peer` command, aimed at that peer.
task_start_as_admin() {
    local variables
    mapfile -t variables < <(clients_admin_variables "$2")
    task_start "$1" env "${variables[@]}" peer "${@:3}"
}
