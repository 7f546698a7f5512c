# The nodes' names, ports and identities.

CHANNEL=mychannel # `net channel` sets these two for another
GENESIS=genesis.block
ORGS=(org1 org2) # topology_assign_ports adds to these three for a third organisation
PEERS=(peer0.org1 peer1.org1 peer0.org2 peer1.org2)
COUCHDBS=("${PEERS[@]/peer/couchdb}")
ORDERERS=(orderer0 orderer1 orderer2) # and to this for SmartBFT

# Each name takes the next port after PORT_BASE. A node's main port goes by the node's name.
PORT_NAMES=(
    "${PEERS[@]}" "${ORDERERS[@]}" asset selvage-registry "${COUCHDBS[@]}"
    "${PEERS[@]/%/:operations}" "${ORDERERS[@]/%/:operations}"
    "${PEERS[@]/%/:chaincode}" "${ORDERERS[@]/%/:admin}" asset-upstream guard:operations
)
readonly ORG3_PORT_NAMES=(peer0.org3 couchdb0.org3 peer0.org3:operations peer0.org3:chaincode)
readonly BFT_PORT_NAMES=(orderer3 orderer3:operations orderer3:admin)
# These stay free until a command starts that part of Selvage.
readonly SELVAGE_PORT_NAMES=(
    gate{0..3} gate{0..3}:operations orderer{0..3}:inner
    endorser{0,1}.org1 endorser{0,1}.org2 endorser0.org3
    {endorser{0,1}.org1,endorser{0,1}.org2,endorser0.org3}:operations
    proxy proxy:org2 proxy:org3 proxy:operations
)
readonly ALL_PORT_NAMES=(
    "${PORT_NAMES[@]}" "${ORG3_PORT_NAMES[@]}" "${BFT_PORT_NAMES[@]}" "${SELVAGE_PORT_NAMES[@]}"
)
declare -A PORT ADDRESS

# Fills PORT and ADDRESS for the listeners that this network can have.
topology_assign_ports() {
    local index name
    if ((ORG_COUNT > ${#ORGS[@]})); then
        ORGS+=(org3) PEERS+=(peer0.org3) COUCHDBS+=(couchdb0.org3)
        PORT_NAMES+=("${ORG3_PORT_NAMES[@]}")
    fi
    if [[ $CONSENSUS == SmartBFT ]]; then
        ORDERERS+=(orderer3)
        PORT_NAMES+=("${BFT_PORT_NAMES[@]}")
    fi
    for index in "${!ALL_PORT_NAMES[@]}"; do
        name=${ALL_PORT_NAMES[index]}
        if topology_has "$name"; then
            PORT[$name]=$((PORT_BASE + index))
            ADDRESS[$name]=127.0.0.1:${PORT[$name]}
        fi
    done
    ADDRESS[proxy:org1]=${ADDRESS[proxy]}
    PORT[guard]=${PORT[asset]-} # they take turns
    ADDRESS[guard]=${ADDRESS[asset]-}
}

topology_has() {
    case $1 in
    couchdb*) [[ $DATABASE == CouchDB ]] ;;
    asset-upstream | guard*) topology_has asset ;;
    asset | selvage-registry) [[ " ${CHAINCODES[*]} " == *" $1 "* ]] ;;
    esac
}

org_of() {
    echo "${1#*.}"
}

# peers_of ORG: one on each line.
peers_of() {
    printf '%s\n' "${PEERS[@]}" | grep -F ".$1"
}

msp_id_of() {
    echo "${1^}MSP"
}

# The paths below are cryptogen's, relative to the network's folder.

org_folder() {
    echo "identities/peerOrganizations/$1.example.com"
}

# user_msp ORG Admin|User1
user_msp() {
    echo "$(org_folder "$1")/users/$2@$1.example.com/msp"
}

# user_tls ORG Admin|User1: the folder of its client.crt and client.key.
user_tls() {
    echo "$(org_folder "$1")/users/$2@$1.example.com/tls"
}

org_tls_ca() {
    echo "$(org_folder "$1")/tlsca/tlsca.$1.example.com-cert.pem"
}

readonly ORDERING_FOLDER=identities/ordererOrganizations/example.com
readonly ORDERING_TLS_CA=$ORDERING_FOLDER/tlsca/tlsca.example.com-cert.pem
readonly ORDERING_ADMIN=$ORDERING_FOLDER/users/Admin@example.com

node_identity() {
    case $1 in
    peer*) echo "$(org_folder "$(org_of "$1")")/peers/$1.example.com" ;;
    orderer*) echo "$ORDERING_FOLDER/orderers/$1.example.com" ;;
    esac
}
