# Puts a gate in front of an orderer, and takes it away. The others go on ordering meanwhile.
#
# A consenter's port must not move, since the other orderers keep their connections to it. So that
# port becomes a listener for the cluster alone, the main listener moves to a port that only the gate
# dials, and the channel's endpoint moves to the gate.
#
# The endpoint moves first, so a refused update leaves everything as it was. Every step may be
# repeated.

readonly LAG_PATIENCE_S=3

gates_has() {
    [[ -e $DIR/nodes/$1/gated ]]
}

# gates_endpoint ORDERER: where clients reach it.
gates_endpoint() {
    if gates_has "$1"; then
        echo "${ADDRESS[${1/orderer/gate}]}"
    else
        echo "${ADDRESS[$1]}"
    fi
}

# gates_choose ORDERER...: sets CHOSEN to those, or to all. The leader comes last, so that there is
# only one election.
gates_choose() {
    local node leaders=()
    (($#)) || set -- "${ORDERERS[@]}"
    CHOSEN=()
    for node in "$@"; do
        [[ $node == orderer? && " ${ORDERERS[*]} " == *" $node "* ]] ||
            fail_usage "the network has no orderer ${node@Q}" "its orderers are: ${ORDERERS[*]}"
        if channel_is_led_by "$node"; then
            leaders+=("$node")
        else
            CHOSEN+=("$node")
        fi
    done
    CHOSEN+=("${leaders[@]}")
    nodes_require_running "${ORDERERS[@]}" "${PEERS[0]}"
}

# gates_put ORDERER MODE TRUST_FILE
gates_put() {
    local gate=${1/orderer/gate}
    service_configure "$gate" gate "$3" MODE="$2" TLS="$(services_tls "$1")" \
        ORDERER="${ADDRESS[$1:inner]}" FOLDER="../../$(node_identity "$1")"
    if ! gates_has "$1"; then
        processes_stop "$gate"
        preflight_ports "$gate" "$gate:operations" "$1:inner"
        endpoints_move "$1" "${ADDRESS[$gate]}"
        gates_restart_orderer "$1" gated
    fi
    service_restart "$gate"
    wait_for "$gate" "read its orderer's blocks" service_ready "$gate"
    say "a gate in $2 mode stands in front of $1, at ${ADDRESS[$gate]}"
}

# gates_remove ORDERER: the gate's folder stays, with the signatures that it has kept.
gates_remove() {
    if gates_has "$1"; then
        endpoints_move "$1" "${ADDRESS[$1]}"
        processes_stop "${1/orderer/gate}"
        gates_restart_orderer "$1"
    fi
    say "$1 serves clients itself, at ${ADDRESS[$1]}"
}

# While one orderer lags, the quorum cannot spare another. A SmartBFT node that has missed a block
# may stay behind for as long as the channel is idle, but catches up at a start.
gates_level_orderers() {
    local node highest deadline
    highest=$(channel_height "${ORDERERS[@]}")
    for node in "${ORDERERS[@]}"; do
        deadline=$((SECONDS + LAG_PATIENCE_S))
        until metric_reaches "$node" ledger_blockchain_height "$highest"; do
            if ((SECONDS >= deadline)); then
                [[ $CONSENSUS == Raft ]] || service_restart "$node"
                break
            fi
            sleep 0.2
        done
    done
    channel_synchronise "${ORDERERS[@]}"
}

# gates_restart_orderer ORDERER [gated]
gates_restart_orderer() {
    gates_level_orderers
    processes_stop "$1"
    configure_orderer_file "$@" >"$DIR/nodes/$1/orderer.yaml"
    if [[ -n ${2-} ]]; then
        touch "$DIR/nodes/$1/gated"
    else
        rm "$DIR/nodes/$1/gated"
    fi
    clients_write_env_files
    nodes_start "$1"
    channel_await_ordering "$1"
}
