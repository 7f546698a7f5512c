# The files through which clients and auditors find the network.

clients_write() {
    local org
    for org in "${ORGS[@]}"; do
        clients_profile "$org" User1 >"$DIR/$org-user1.yaml"
        clients_profile "$org" Admin >"$DIR/$org-admin.yaml"
        clients_env_file "$org" >"$DIR/$org.env"
    done
    ln -s "nodes/${PEERS[0]}/data/ledgersData/chains/chains/$CHANNEL" "$DIR/ledger"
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
ORDERER_ADDRESS=${ADDRESS[${ORDERERS[0]}]}
ORDERER_CA=$DIR/$ORDERING_TLS_CA
END
}

# Quoted for any POSIX shell, which Bash's own ${value@Q} is not.
clients_env_file() {
    local name value quote="'" escaped_quote="'\\''"
    clients_admin_variables "peer0.$1" | while IFS='=' read -r name value; do
        echo "export $name='${value//$quote/"$escaped_quote"}'"
    done
}
