# The command line. Sets COMMAND, OPERANDS and one variable for each option.

DIR=${SELVAGE_NET_DIR:-$DEFAULT_DIR}
DATABASE=CouchDB
PORT_BASE=7051
ORG_COUNT=2
CONSENSUS=Raft
MUTUAL_TLS=false
CHAINCODES=(asset selvage-registry)
BATCH_SIZE=100
BATCH_TIMEOUT=250ms
TLS_CA=
ORG2_ADDRESS=
COLLECTIONS=
POLICY=
INIT_REQUIRED=no
SEAL_UPDATES=no
OPERANDS=()

options_help() {
    cat <<END
Runs Hyperledger Fabric on loopback: 2 organisations, 4 peers and 3 Raft orderers, with TLS.

usage: $NET COMMAND [OPTION...]

  up                   start a new network
  down                 stop it and remove its files
  status               list its nodes; exits with 1 unless all are running
  deploy NAME ADDRESS  define a chaincode service of your own; prints its package id
  channel NAME         add a channel, with the same members and the chaincodes of up
  stop NODE...         stop single nodes, keeping their data
  start NODE...        start them again
  guard MODE TRUST     put a guard at asset's address, to observe or enforce a trust file
  vacate               free it for your own guard; prints LISTEN UPSTREAM PACKAGE_ID
  unguard              give the address back to asset
  endorsers TRUST      start an endorser beside each peer; prints PEER ADDRESS CERTIFICATE
  proxy TRUST          start a proxy; it and the endorsers use SELVAGE_SIGNER and SELVAGE_TOKEN
  gate MODE TRUST [ORDERER...]
                       put a gate in front of each orderer in turn, to observe or enforce
  ungate [ORDERER...]  take the gates away in turn

for every command:
  --dir DIR             the network's folder (default: SELVAGE_NET_DIR, or $TYPED_DIR)
for up:
  --leveldb             keep state in LevelDB, not in one CouchDB for each peer
  --orgs N              2, or 3 to add Org3 with one peer (default: 2)
  --bft                 order with SmartBFT, on 4 orderers; needs Fabric 3
  --mutual-tls          have peers, orderers, gates and endorsers demand a client's certificate
  --port-base PORT      the first of 29 ports, or of up to 62 with every part (default: 7051)
  --chaincodes LIST     what to deploy, or none (default: asset,selvage-registry)
  --batch-size N        the most transactions in a block (default: 100)
  --batch-timeout TIME  the longest wait for a block to fill (default: 250ms)
for deploy:
  --tls-ca FILE         dial the service with TLS, and trust this CA
  --org2-address ADDR   give Org2 a package of its own that dials ADDR; prints both ids
  --collections FILE    define these private data collections, in Fabric's JSON
  --policy POLICY       who must endorse, such as "AND('Org1MSP.peer', 'Org3MSP.peer')"
  --init-required       refuse every call until one has initialised the chaincode
for gate and ungate:
  --seal                seal the configuration updates, as a rule on the whole channel demands

example:
  $TYPED_NET up --leveldb
  $TYPED_SELVAGE submit --profile $TYPED_DIR/org1-user1.yaml asset CreateAsset a1 buyer hello
  $TYPED_NET down
END
}

options_parse() {
    local word
    for word in "$@"; do
        if [[ $word == -h || $word == --help || $1 == help ]]; then
            options_help
            exit
        fi
    done
    COMMAND=${1-}
    case $COMMAND in
    up | down | status | deploy | channel | stop | start | guard | vacate | unguard) shift ;;
    endorsers | proxy | gate | ungate) shift ;;
    '') fail_usage "a command is missing" ;;
    *) fail_usage "unknown command ${COMMAND@Q}" ;;
    esac
    while (($#)); do
        case $COMMAND:$1 in
        up:--leveldb) DATABASE=LevelDB ;;
        deploy:--init-required) INIT_REQUIRED=yes ;;
        up:--bft) CONSENSUS=SmartBFT ;;
        up:--mutual-tls) MUTUAL_TLS=true ;;
        gate:--seal | ungate:--seal) SEAL_UPDATES=yes ;;
        up:--leveldb=* | up:--bft=* | up:--mutual-tls=* | deploy:--init-required=* | *gate:--seal=*)
            fail_usage "${1%%=*} takes no value"
            ;;
        *:--*=*) options_set "${1%%=*}" "${1#*=}" ;;
        *:-*)
            options_set "$1" "${2-}" # which refuses a value that is absent
            shift
            ;;
        *) OPERANDS+=("$1") ;;
        esac
        shift
    done
    local highest_base=$((65536 - ${#PORT_NAMES[@]} - ${#ORG3_PORT_NAMES[@]}))
    if [[ $CONSENSUS == SmartBFT ]]; then
        check_number --port-base "$PORT_BASE" 1024 $((highest_base - ${#BFT_PORT_NAMES[@]}))
    elif ((ORG_COUNT == 3)); then
        check_number --port-base "$PORT_BASE" 1024 "$highest_base"
    fi
    options_check_operands
    options_resolve_dir
}

# options_set OPTION VALUE
options_set() {
    case $COMMAND:$1 in
    *:--dir) check_not_empty "$1" "$2"; DIR=$2 ;;
    up:--port-base) check_number "$1" "$2" 1024 $((65536 - ${#PORT_NAMES[@]})); PORT_BASE=$2 ;;
    up:--orgs) check_number "$1" "$2" 2 3; ORG_COUNT=$2 ;;
    up:--chaincodes) options_set_chaincodes "$2" ;;
    up:--batch-size) check_number "$1" "$2" 1 100000; BATCH_SIZE=$2 ;;
    up:--batch-timeout) check_batch_timeout "$2"; BATCH_TIMEOUT=$2 ;;
    deploy:--tls-ca) check_certificate "$2"; TLS_CA=$2 ;;
    deploy:--org2-address) check_address "$2"; ORG2_ADDRESS=$2 ;;
    deploy:--policy) check_not_empty "$1" "$2"; POLICY=$2 ;;
    deploy:--collections) check_collections "$2"; COLLECTIONS=$(realpath -- "$2") ;;
    *) fail_usage "$NET $COMMAND has no option ${1@Q}" ;;
    esac
}

options_set_chaincodes() {
    case ${1// /} in
    none) CHAINCODES=() ;;
    asset | selvage-registry) CHAINCODES=("${1// /}") ;;
    asset,selvage-registry | selvage-registry,asset) CHAINCODES=(asset selvage-registry) ;;
    *) fail_usage "--chaincodes takes asset, selvage-registry, both or none, not ${1@Q}" \
        "add any other chaincode with: $NET deploy NAME ADDRESS" ;;
    esac
}

options_check_operands() {
    local count=${#OPERANDS[@]}
    case $COMMAND in
    deploy) ((count == 2)) || fail_usage "$NET deploy takes a NAME and an ADDRESS" ;;
    channel) ((count == 1)) || fail_usage "$NET channel takes a NAME" ;;
    guard) ((count == 2)) || fail_usage "$NET guard takes a MODE and a TRUST file" ;;
    endorsers | proxy) ((count == 1)) || fail_usage "$NET $COMMAND takes a TRUST file" ;;
    gate) ((count >= 2)) || fail_usage "$NET gate takes a MODE and a TRUST file" ;;
    ungate) ;;
    stop | start) ((count > 0)) ||
        fail_usage "$NET $COMMAND needs a node" "$NET status lists them" ;;
    *) ((count == 0)) || fail_usage "unexpected argument ${OPERANDS[0]@Q}" ;;
    esac
}

options_resolve_dir() {
    local typed=$DIR
    DIR=$(realpath -m -- "${DIR/#'~/'/${HOME-}/}")
    # Fabric expands $NAME in a path, and CouchDB's ini file has no way to quote the others.
    if [[ $typed$DIR == *[[:cntrl:]\;\$]* ]]; then
        fail_usage "the path ${DIR@Q} holds a \$, a ; or a control character" "choose another --dir"
    fi
}
