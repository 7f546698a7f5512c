# Joins every node to the channel, and waits until the channel can take a transaction.

# channel_add NAME: a further channel, with the same members and the launcher's own chaincodes.
channel_add() {
    local name folder=channels/$1
    if [[ $1 == "$CHANNEL" || -e $DIR/$folder ]]; then
        fail "the network already has the channel $1" "choose another name"
    fi
    CHANNEL=$1
    GENESIS=$folder/genesis.block
    mkdir -p "$DIR/$folder"
    ln -s "../../nodes/${PEERS[0]}/data/ledgersData/chains/chains/$CHANNEL" "$DIR/$folder/ledger"
    channel_make_genesis
    channel_join
    for name in "${CHAINCODES[@]}"; do
        lifecycle_define "$name"
    done
}

channel_make_genesis() {
    task_start configtxgen configtxgen -configPath . -profile Channel -channelID "$CHANNEL" \
        -outputBlock "$GENESIS"
    tasks_finish "make the genesis block"
}

channel_join() {
    channel_join_orderers
    channel_join_peers
}

channel_join_orderers() {
    local node tls=$ORDERING_ADMIN/tls
    for node in "${ORDERERS[@]}"; do
        wait_for "$node" "open its admin port" port_listening "${PORT[$node:admin]}"
        task_start "join-$node" osnadmin channel join --channelID "$CHANNEL" \
            --config-block "$GENESIS" --orderer-address "${ADDRESS[$node:admin]}" \
            --ca-file "$ORDERING_TLS_CA" --client-cert "$tls/client.crt" --client-key "$tls/client.key"
    done
    tasks_finish "join the orderers to $CHANNEL"
    for node in "${ORDERERS[@]}"; do
        # osnadmin exits with 0 whatever the orderer answers.
        log_holds "join-$node" "Status: 201" ||
            fail_showing_log "join-$node" "$node refused to join $CHANNEL"
    done
    channel_await_ordering "${ORDERERS[@]}"
}

# channel_await_ordering ORDERER...: until these, which have just started or joined, take part.
channel_await_ordering() {
    local node
    for node in "$@"; do
        if [[ $CONSENSUS == Raft ]]; then
            wait_for "$node" "hear of a Raft leader" log_holds "$node" "Raft leader changed"
        else
            wait_for "$node" "start SmartBFT" log_holds "$node" "is now servicing chain channel=$CHANNEL"
        fi
    done
    if [[ $CONSENSUS == Raft ]]; then
        wait_for "$1" "see a Raft leader elected" channel_has_leader
    fi
}

channel_is_led_by() {
    if [[ $CONSENSUS == Raft ]]; then
        metric_reaches "$1" consensus_etcdraft_is_leader 1
    else
        metric_reaches "$1" consensus_BFT_is_leader 1
    fi
}

channel_has_leader() {
    local node
    for node in "${ORDERERS[@]}"; do
        if channel_is_led_by "$node"; then
            return
        fi
    done
    return 1
}

channel_join_peers() {
    local node
    for node in "${PEERS[@]}"; do
        task_start_as_admin "join-$node" "$node" channel join --blockpath "$GENESIS"
    done
    tasks_finish "join the peers to $CHANNEL"
    # A Gateway can collect endorsements only from the peers that it has heard of.
    for node in "${PEERS[@]}"; do
        wait_for "$node" "find the other peers" \
            metric_reaches "$node" gossip_membership_total_peers_known $((${#PEERS[@]} - 1))
    done
}

# channel_height NODE...: the greatest among them.
channel_height() {
    local node height highest=0
    for node in "$@"; do
        height=$(metric_of "$node" ledger_blockchain_height)
        highest=$((height > highest ? height : highest))
    done
    echo "$highest"
}

# channel_synchronise NODE...: waits until each has the blocks that any of them has now.
channel_synchronise() {
    local node highest
    highest=$(channel_height "$@")
    for node in "$@"; do
        wait_for "$node" "reach height $highest" \
            metric_reaches "$node" ledger_blockchain_height "$highest"
    done
}
