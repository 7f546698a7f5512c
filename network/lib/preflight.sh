# What must hold before anything is started or written.

readonly FABRIC_PROGRAMS=(peer orderer configtxgen cryptogen osnadmin)
readonly FABRIC_REMEDY="put bin/ of a Fabric 2.5 or 3.x release on PATH: \
https://github.com/hyperledger/fabric/releases"

preflight() {
    topology_assign_ports
    preflight_fabric
    if [[ $CONSENSUS == SmartBFT && $FABRIC_VERSION == 2.* ]]; then
        fail "Fabric $FABRIC_VERSION has no SmartBFT" "put Fabric 3 on PATH, or leave out --bft"
    fi
    if [[ $DATABASE == CouchDB ]] && ! command -v couchdb >/dev/null; then
        fail "couchdb is not on PATH" "install it from https://couchdb.apache.org or with \
'conda install -c conda-forge couchdb', or pass --leveldb"
    fi
    chaincodes_locate
    preflight_ports "${PORT_NAMES[@]}"
}

# Sets FABRIC_VERSION.
preflight_fabric() {
    local program missing=()
    for program in "${FABRIC_PROGRAMS[@]}"; do
        command -v "$program" >/dev/null || missing+=("$program")
    done
    ((${#missing[@]} == 0)) || fail "Fabric is not on PATH; missing: ${missing[*]}" "$FABRIC_REMEDY"

    FABRIC_VERSION=$(orderer version | sed -n 's/^ *Version: v\?//p') || true
    if [[ $FABRIC_VERSION != @(2.5|3).* ]]; then
        fail "the Fabric on PATH has version ${FABRIC_VERSION@Q}" "$FABRIC_REMEDY"
    fi
}

# preflight_ports PORT_NAME...
preflight_ports() {
    local name
    for name in "$@"; do
        if topology_has "$name" && port_listening "${PORT[$name]}"; then
            fail "port ${PORT[$name]}, for $name, is taken" \
                "end what listens there, or give $NET up another --port-base"
        fi
    done
}

# program_path NAME: absolute, so that a node starts again whatever PATH and the folder are then.
program_path() {
    realpath --no-symlinks -- "$(command -v "$1")"
}
