# The files through which clients and auditors find the network.

clients_write() {
    local org
    for org in "${ORGS[@]}"; do
        clients_profile "$org" User1 >"$DIR/$org-user1.yaml"
        clients_profile "$org" Admin >"$DIR/$org-admin.yaml"
    done
    clients_write_env_files
    ln -s "nodes/${PEERS[0]}/data/ledgersData/chains/chains/$CHANNEL" "$DIR/ledger"
}

clients_write_env_files() {
    local org
    for org in "${ORGS[@]}"; do
        clients_env_file "$org" >"$DIR/$org.env"
    done
}

# clients_profile ORG USER
clients_profile() {
    cat <<END
peer: ${ADDRESS[peer0.$1]}
channel: $CHANNEL
msp_id: $(msp_id_of "$1")
msp_dir: $(user_msp "$1" "$2")
tls_ca: $(org_tls_ca "$1")
END
    if [[ $MUTUAL_TLS == true ]]; then
        echo "tls_client_cert: $(user_tls "$@")/client.crt"
        echo "tls_client_key: $(user_tls "$@")/client.key"
    fi
}

# clients_admin_variables PEER: one NAME=VALUE on each line.
clients_admin_variables() {
    local org
    org=$(org_of "$1")
    cat <<END
FABRIC_CFG_PATH=$DIR/nodes/$1
FABRIC_LOGGING_SPEC=$FABRIC_LOGGING_SPEC
CORE_PEER_ADDRESS=${ADDRESS[$1]}
CORE_PEER_LOCALMSPID=$(msp_id_of "$org")
CORE_PEER_MSPCONFIGPATH=$DIR/$(user_msp "$org" Admin)
CORE_PEER_TLS_ENABLED=true
CORE_PEER_TLS_ROOTCERT_FILE=$DIR/$(org_tls_ca "$org")
ORDERER_ADDRESS=$(gates_endpoint "${ORDERERS[0]}")
ORDERER_CA=$DIR/$ORDERING_TLS_CA
END
    if [[ $MUTUAL_TLS == true ]]; then
        echo CORE_PEER_TLS_CLIENTAUTHREQUIRED=true
        echo "CORE_PEER_TLS_CLIENTCERT_FILE=$DIR/$(user_tls "$org" Admin)/client.crt"
        echo "CORE_PEER_TLS_CLIENTKEY_FILE=$DIR/$(user_tls "$org" Admin)/client.key"
    fi
}

# clients_orderer_options ORDERER: for the `peer` command, one on each line.
clients_orderer_options() {
    printf '%s\n' --orderer "$(gates_endpoint "$1")" --tls --cafile "$DIR/$ORDERING_TLS_CA"
    if [[ $MUTUAL_TLS == true ]]; then
        printf '%s\n' --clientauth --certfile "$DIR/$(user_tls org1 Admin)/client.crt" \
            --keyfile "$DIR/$(user_tls org1 Admin)/client.key"
    fi
}

# Quoted for any POSIX shell, which Bash's own ${value@Q} is not.
clients_env_file() {
    local name value quote="'" escaped_quote="'\\''"
    clients_admin_variables "peer0.$1" | while IFS='=' read -r name value; do
        echo "export $name='${value//$quote/"$escaped_quote"}'"
    done
}
