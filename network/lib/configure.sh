# Turns config/ into the identities, the genesis block and a folder for each node.

configure_network() {
    local node couchdb_password
    couchdb_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
    configure_identities
    configure_genesis
    ln -s "$NETWORK_SOURCE/builder" "$DIR/builder"
    for node in "${ORDERERS[@]}"; do
        configure_orderer "$node"
    done
    for node in "${PEERS[@]}"; do
        configure_peer "$node" "$couchdb_password"
    done
    if [[ $DATABASE == CouchDB ]]; then
        for node in "${COUCHDBS[@]}"; do
            configure_couchdb "$node" "$couchdb_password"
        done
    fi
}

# render TEMPLATE KEY=VALUE...: prints config/TEMPLATE with each @KEY@ replaced.
render() {
    local text pair
    text=$(<"$NETWORK_SOURCE/config/$1")
    for pair in "${@:2}"; do
        text=${text//"@${pair%%=*}@"/"${pair#*=}"}
    done
    printf '%s\n' "$text"
}

configure_identities() {
    local org organizations
    organizations=$(for org in "${ORGS[@]}"; do
        render identities-org.yaml NAME="${org^}" ORG="$org" PEER_COUNT="$(peers_of "$org" | wc -l)"
    done)
    render identities.yaml ORDERER_COUNT="${#ORDERERS[@]}" PEER_ORGANIZATIONS="$organizations" \
        >"$DIR/identities.yaml"
    task_start cryptogen cryptogen generate --config identities.yaml --output identities
    tasks_finish "make the identities"
    cat "$DIR"/identities/*/*/tlsca/*-cert.pem >"$DIR/identities/tls-cas.pem"
}

# configure_member ORG: prints its part of configtx.yaml.
configure_member() {
    local node anchors=''
    for node in $(peers_of "$1"); do
        anchors+="${anchors:+, }{Host: 127.0.0.1, Port: ${PORT[$node]}}"
    done
    render configtx-org.yaml MSP_ID="$(msp_id_of "$1")" FOLDER="$(org_folder "$1")" \
        ANCHOR_PEERS="$anchors"
}

# configure_consensus: prints its part of configtx.yaml.
configure_consensus() {
    local node consenters
    consenters=$(for node in "${ORDERERS[@]}"; do
        render "configtx-$CONSENSUS-consenter.yaml" NAME="$node" ID=$((${node#orderer} + 1)) \
            PORT="${PORT[$node]}" FOLDER="$(node_identity "$node")"
    done)
    render "configtx-$CONSENSUS.yaml" CONSENTERS="$consenters"
}

configure_genesis() {
    local node org organizations endpoints='' capability=V2_0
    [[ $CONSENSUS == Raft ]] || capability=V3_0
    for node in "${ORDERERS[@]}"; do
        endpoints+="${endpoints:+, }\"${ADDRESS[$node]}\""
    done
    organizations=$(for org in "${ORGS[@]}"; do configure_member "$org"; done)
    render configtx.yaml CONSENSUS="$(configure_consensus)" CAPABILITY="$capability" \
        ENDPOINTS="$endpoints" BATCH_SIZE="$BATCH_SIZE" BATCH_TIMEOUT="$BATCH_TIMEOUT" \
        PEER_ORGANIZATIONS="$organizations" >"$DIR/configtx.yaml"
    channel_make_genesis
}

# configure_fabric_node NODE PROGRAM ARGUMENT...
configure_fabric_node() {
    node_create "$1" env FABRIC_CFG_PATH="$DIR/nodes/$1" "$(program_path "$2")" "${@:3}"
    ln -s "../../$(node_identity "$1")"/{msp,tls} "$DIR/nodes/$1"
}

configure_orderer() {
    configure_fabric_node "$1" orderer start
    configure_orderer_file "$1" >"$DIR/nodes/$1/orderer.yaml"
}

# configure_orderer_file NODE [gated]: prints its orderer.yaml. Behind a gate it asks for no client's
# certificate, as the gate does that.
configure_orderer_file() {
    local listeners=(PORT="${PORT[$1]}" MUTUAL_TLS="$MUTUAL_TLS" CLUSTER='') replication=''
    # SmartBFT's usual way to catch up leaves tls_cert_hash out, so mutual TLS would refuse it.
    if [[ $CONSENSUS == SmartBFT && $MUTUAL_TLS == true ]]; then
        replication='ReplicationPolicy: simple'
    fi
    if [[ -n ${2-} ]]; then
        listeners=(PORT="${PORT[$1:inner]}" MUTUAL_TLS=false)
        listeners+=(CLUSTER="$(render orderer-cluster.yaml PORT="${PORT[$1]}")")
    fi
    render orderer.yaml "${listeners[@]}" REPLICATION="$replication" \
        ADMIN_ADDRESS="${ADDRESS[$1:admin]}" OPERATIONS_ADDRESS="${ADDRESS[$1:operations]}"
}

# configure_peer NODE COUCHDB_PASSWORD
configure_peer() {
    local org database=goleveldb
    org=$(org_of "$1")
    if [[ $DATABASE == CouchDB ]]; then
        database=CouchDB
    fi
    configure_fabric_node "$1" peer node start
    render core.yaml NAME="$1" MSP_ID="$(msp_id_of "$org")" ADDRESS="${ADDRESS[$1]}" \
        CHAINCODE_ADDRESS="${ADDRESS[$1:chaincode]}" OPERATIONS_ADDRESS="${ADDRESS[$1:operations]}" \
        FIRST_PEER="${ADDRESS[peer0.$org]}" DATABASE="$database" MUTUAL_TLS="$MUTUAL_TLS" \
        COUCHDB_ADDRESS="${ADDRESS[${1/peer/couchdb}]-}" COUCHDB_PASSWORD="$2" \
        >"$DIR/nodes/$1/core.yaml"
}

# configure_couchdb NODE PASSWORD. CouchDB's script changes to the folder where it is installed, so
# etc/default.ini is its own and our paths must be absolute.
configure_couchdb() {
    local folder=$DIR/nodes/$1
    node_create "$1" env COUCHDB_ARGS_FILE="$folder/vm.args" ERL_CRASH_DUMP_SECONDS=0 \
        "$(program_path couchdb)" -couch_ini etc/default.ini "$folder/couchdb.ini"
    render vm.args >"$folder/vm.args"
    render couchdb.ini PORT="${PORT[$1]}" PASSWORD="$2" DATA="$folder/data" >"$folder/couchdb.ini"
}
