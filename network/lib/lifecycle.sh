# Fabric's chaincode lifecycle, for chaincode that runs as a service. Each has a folder in
# chaincodes/. Every step may be repeated, so a deployment that was cut short can be run again.

# A peer announces a new chaincode by gossip within publishStateInfoInterval (config/core.yaml),
# and Gateways plan with it only then. Nothing that Fabric's CLI can ask shows when that is.
readonly GOSSIP_SETTLE_S=1

# lifecycle_package NAME ADDRESS [TLS_CA]
lifecycle_package() {
    local folder=$DIR/chaincodes/$1
    mkdir -p "$folder"
    lifecycle_connection "$2" "${3-}" >"$folder/connection.json"
    echo "{\"type\": \"ccaas\", \"label\": \"$1\"}" >"$folder/metadata.json"
    lifecycle_archive "$folder" code.tar.gz connection.json
    lifecycle_archive "$folder" package.tar.gz metadata.json code.tar.gz
}

# lifecycle_connection ADDRESS TLS_CA
lifecycle_connection() {
    local tls='"tls_required": false' pem
    if [[ -n $2 ]]; then
        # Only the certificates, and of those only what PEM allows, which JSON need not escape.
        pem=$(sed -n '/-BEGIN CERTIFICATE-/,/-END CERTIFICATE-/p' -- "$2" |
            LC_ALL=C tr -cd 'A-Za-z0-9+/= \n-')
        tls="\"tls_required\": true, \"root_cert\": \"${pem//$'\n'/'\n'}\\n\""
    fi
    printf '{"address": "%s", "dial_timeout": "10s", %s}\n' "$1" "$tls"
}

# lifecycle_archive FOLDER ARCHIVE FILE...: the same files give the same bytes, and so the same id.
lifecycle_archive() {
    tar --create --directory="$1" --format=ustar --mtime=@0 --owner=0 --group=0 --numeric-owner \
        --mode=644 "${@:3}" | gzip --no-name >"$1/$2"
}

lifecycle_package_id() {
    local digest
    digest=$(sha256sum <"$DIR/chaincodes/$1/package.tar.gz")
    echo "$1:${digest%% *}"
}

# lifecycle_package_of NAME ORG: a label may hold a dot, and a chaincode's name may not.
lifecycle_package_of() {
    if [[ $2 == org2 && -n $ORG2_ADDRESS ]]; then
        echo "$1.$2"
    else
        echo "$1"
    fi
}

# One line for each organisation.
lifecycle_package_ids() {
    local org
    for org in "${ORGS[@]}"; do
        lifecycle_package_id "$(lifecycle_package_of "$1" "$org")"
    done
}

# Changes whenever NAME needs a new definition.
lifecycle_fingerprint() {
    {
        lifecycle_package_ids "$1"
        echo "$INIT_REQUIRED$POLICY"
        cat "${COLLECTIONS:-/dev/null}"
    } | sha256sum
}

# Makes NAME's packages the channel's definition of NAME, with the next sequence number.
lifecycle_define() {
    local record=$DIR/chaincodes/$1/committed sequence=0 committed='' wanted
    [[ $GENESIS != channels/* ]] || record=$DIR/channels/$CHANNEL/$1.committed
    wanted=$(lifecycle_fingerprint "$1")
    if [[ -f $record ]]; then
        read -r sequence committed <"$record"
    fi
    if [[ $wanted == "$committed" ]]; then
        return
    fi
    sequence=$((sequence + 1))
    local definition
    mapfile -t definition < <(clients_orderer_options "${ORDERERS[0]}")
    definition+=(
        --channelID "$CHANNEL" --name "$1" --version 1 --sequence "$sequence"
        --waitForEventTimeout "${TASK_TIMEOUT_S}s"
    )
    [[ -z $COLLECTIONS ]] || definition+=(--collections-config "$COLLECTIONS")
    [[ -z $POLICY ]] || definition+=(--signature-policy "$POLICY")
    [[ $INIT_REQUIRED == no ]] || definition+=(--init-required)
    lifecycle_install "$1"
    lifecycle_approve "$1" "${definition[@]}"
    channel_synchronise "${PEERS[@]}" # or the peers would endorse the commit on different approvals
    lifecycle_commit "$1" "${definition[@]}"
    echo "$sequence $wanted" >"$record"
    sleep "$GOSSIP_SETTLE_S"
}

lifecycle_install() {
    local node package
    for node in "${PEERS[@]}"; do
        package=$(lifecycle_package_of "$1" "$(org_of "$node")")
        task_start_as_admin "install-$1-$node" "$node" \
            lifecycle chaincode install "chaincodes/$package/package.tar.gz"
    done
    tasks_finish "install $1" "" "already successfully installed"
}

# lifecycle_approve NAME OPTION...
lifecycle_approve() {
    local org package_id
    for org in "${ORGS[@]}"; do
        package_id=$(lifecycle_package_id "$(lifecycle_package_of "$1" "$org")")
        task_start_as_admin "approve-$1-$org" "peer0.$org" \
            lifecycle chaincode approveformyorg --package-id "$package_id" "${@:2}"
    done
    tasks_finish "approve $1" "" "with unchanged content"
}

# lifecycle_commit NAME OPTION...: waits for the commit on every peer.
lifecycle_commit() {
    local node peers=()
    for node in "${PEERS[@]}"; do
        peers+=(--peerAddresses "${ADDRESS[$node]}")
        peers+=(--tlsRootCertFiles "$DIR/$(org_tls_ca "$(org_of "$node")")")
    done
    task_start_as_admin "commit-$1" "${PEERS[0]}" lifecycle chaincode commit "${@:2}" "${peers[@]}"
    tasks_finish "commit the definition of $1"
}
