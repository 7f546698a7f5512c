# Nodes: the processes that stay. Each has a folder in nodes/, where `run` holds its command.

# node_create NODE COMMAND...
node_create() {
    local command=("${@:2}")
    mkdir "$DIR/nodes/$1"
    echo "exec ${command[*]@Q}" >"$DIR/nodes/$1/run"
}

# Starts those that are not running, and waits until all of them serve.
nodes_start() {
    local node
    for node in "$@"; do
        if ! process_running "$node"; then
            preflight_ports "$node"
            process_start "$node" env --chdir="$DIR/nodes/$node" "$BASH" run
        fi
    done
    for node in "$@"; do
        wait_for "$node" "start serving" node_serving "$node"
    done
}

# Fabric's nodes open their ports long before they are ready.
node_serving() {
    case $1 in
    peer*) log_holds "$1" "Started peer with ID" ;;
    orderer*) log_holds "$1" "Beginning to serve requests" ;;
    gate* | endorser* | proxy) log_holds "$1" "listening on" ;;
    *) port_listening "${PORT[$1]}" ;;
    esac
}

nodes_start_fabric() {
    if [[ $DATABASE == CouchDB ]]; then
        nodes_start "${COUCHDBS[@]}"
    fi
    nodes_start "${ORDERERS[@]}" "${PEERS[@]}"
}

nodes_list() {
    local name
    for name in "${PORT_NAMES[@]}"; do
        if topology_has "$name"; then
            case $name in
            asset) takeover_nodes ;;
            asset-upstream | *:*) ;;
            *) echo "$name" ;;
            esac
        fi
    done
    services_list
}

nodes_require_known() {
    local node known
    known=$(nodes_list)
    for node in "$@"; do
        grep -qxF -e "$node" <<<"$known" ||
            fail_usage "the network has no node ${node@Q}" "its nodes are: ${known//$'\n'/ }"
    done
}

nodes_require_running() {
    local node
    for node in "$@"; do
        process_running "$node" || fail "$node is not running" "start it with: $NET start $node"
    done
}

# Prints a table, and fails unless every node is running.
nodes_report() {
    local node state pid stopped=0
    nodes_report_row NODE STATE ADDRESS PID
    for node in $(nodes_list); do
        state=running
        pid=$(process_pid "$node") || state=stopped pid=- stopped=1
        nodes_report_row "$node" "$state" "${ADDRESS[$node]}" "$pid"
    done
    return "$stopped"
}

nodes_report_row() {
    printf '%-17s %-8s %-16s %s\n' "$@"
}
