# Selvage's own nodes: endorsers, the proxy and gates. Each has a copy of the trust file in its
# folder. A node is replaced only once the program has accepted its new files.

# Those that should be running, one on each line.
services_list() {
    local node
    for node in "${ORDERERS[@]}"; do
        if gates_has "$node"; then
            echo "${node/orderer/gate}"
        fi
    done
    for node in "${PEERS[@]/peer/endorser}" proxy; do
        if [[ -d $DIR/nodes/$node ]]; then
            echo "$node"
        fi
    done
}

services_require_signer() {
    [[ -n ${SELVAGE_SIGNER-} && -n ${SELVAGE_TOKEN-} ]] ||
        fail_usage "SELVAGE_SIGNER or SELVAGE_TOKEN is not set" "start a signer, and export both"
}

# service_configure NODE KIND TRUST_FILE KEY=VALUE...: writes the node's files from config/KIND.yaml.
service_configure() {
    local folder=$DIR/nodes/$1 draft=$DIR/nodes/$1.draft
    rm -rf -- "$draft"
    node_create "$1.draft" "$SELVAGE_PROGRAM" "$2" --config "$2.yaml"
    cp -- "$3" "$draft/trust.yaml"
    render "$2.yaml" "${@:4}" LISTEN="${ADDRESS[$1]}" OPERATIONS_ADDRESS="${ADDRESS[$1:operations]}" \
        >"$draft/$2.yaml"
    if [[ $2 == @(endorser|proxy) ]]; then
        echo "$SELVAGE_TOKEN" >"$draft/token"
        chmod 600 "$draft/token"
    fi
    "$SELVAGE_PROGRAM" "$2" --config "$draft/$2.yaml" --check >/dev/null ||
        fail "the $2 cannot use ${3@Q}, so nothing has changed"
    mkdir -p "$folder"
    mv -- "$draft"/* "$folder"
    rmdir "$draft"
}

service_restart() {
    processes_stop "$1"
    nodes_start "$1"
}

# services_if_mutual TEXT
services_if_mutual() {
    [[ $MUTUAL_TLS == false ]] || echo "$1"
}

# services_peer PEER: how to reach it, as a YAML map for a node's file.
services_peer() {
    local tls client
    tls=../../$(node_identity "$1")/tls
    client=$(services_if_mutual ", tls_client_cert: $tls/server.crt, tls_client_key: $tls/server.key")
    echo "{address: \"${ADDRESS[$1]}\", tls_ca: $tls/ca.crt$client}"
}

# services_tls NODE: the lines with which a service listens under that Fabric node's certificate.
services_tls() {
    echo "tls_cert: ../../$(node_identity "$1")/tls/server.crt"
    echo "tls_key: ../../$(node_identity "$1")/tls/server.key"
    services_if_mutual "tls_client_ca: ../../identities/tls-cas.pem"
}

# services_start_endorsers TRUST_FILE: prints what each one's key must be enrolled to.
services_start_endorsers() {
    local peer
    for peer in "${PEERS[@]}"; do
        service_configure "${peer/peer/endorser}" endorser "$1" TLS="$(services_tls "$peer")" \
            PEER="$(services_peer "$peer")" SIGNER="$SELVAGE_SIGNER"
        service_restart "${peer/peer/endorser}"
        echo "$peer ${ADDRESS[${peer/peer/endorser}]}" "$DIR/$(node_identity "$peer")"/msp/signcerts/*
    done
}

# services_start_proxy TRUST_FILE: with a listener for each organisation's peer0, and its profiles.
services_start_proxy() {
    local org user listeners
    listeners=$(for org in "${ORGS[@]}"; do
        echo "  - listen: ${ADDRESS[proxy:$org]}"
        echo "    peer: $(services_peer "peer0.$org")"
    done)
    service_configure proxy proxy "$1" LISTENERS="$listeners" SIGNER="$SELVAGE_SIGNER"
    service_restart proxy
    for org in "${ORGS[@]}"; do
        for user in admin user1; do
            sed -e "s/^peer: .*/peer: ${ADDRESS[proxy:$org]}/" -e /^tls_/d "$DIR/$org-$user.yaml" \
                >"$DIR/$org-$user-proxy.yaml"
        done
    done
}
