# Moves an orderer's entry in OrdererEndpoints, with Fabric's own commands. The files of the last
# update stay in updates/.

readonly ENDPOINTS=.channel_group.groups.Orderer.groups.OrdererMSP.values.Endpoints.value.addresses
readonly RESEND_AFTER_S=10

endpoints_preflight() {
    preflight_fabric
    chaincodes_locate_selvage
    command -v configtxlator >/dev/null || fail "configtxlator is not on PATH" "$FABRIC_REMEDY"
    command -v jq >/dev/null || fail "jq is not on PATH" "install the package jq"
    if [[ $SEAL_UPDATES == yes ]]; then
        services_require_signer
        process_running proxy ||
            fail "--seal sends through the proxy, which is not running" "start it with: $NET proxy TRUST"
    fi
}

# endpoints_move ORDERER ADDRESS: on every channel, and for those to come.
endpoints_move() {
    local folder
    endpoints_update "$@" "$SEAL_UPDATES"
    for folder in "$DIR"/channels/*; do
        CHANNEL=${folder##*/} endpoints_update "$@" no
    done
    sed -i "/OrdererEndpoints/s/\"$(gates_endpoint "$1")\"/\"$2\"/" "$DIR/configtx.yaml"
}

# endpoints_update ORDERER ADDRESS yes|no: whether it is sealed.
endpoints_update() {
    local work=$DIR/updates
    if endpoints_include "$2"; then
        return
    fi
    jq --arg old "$(gates_endpoint "$1")" --arg new "$2" "(${ENDPOINTS}[] | select(. == \$old)) = \$new" \
        "$work/old.json" | configtxlator proto_encode --type common.Config --output "$work/new.pb"
    configtxlator proto_encode --type common.Config --input "$work/old.json" --output "$work/old.pb"
    configtxlator compute_update --channel_id "$CHANNEL" --original "$work/old.pb" \
        --updated "$work/new.pb" | configtxlator proto_decode --type common.ConfigUpdate |
        jq '{payload: {header: {channel_header: {type: 2, channel_id}}, data: {config_update: .}}}' |
        configtxlator proto_encode --type common.Envelope --output "$work/update.pb"

    local variables orderer
    mapfile -t variables < <(clients_admin_variables "${PEERS[0]}")
    task_start sign-update env "${variables[@]}" CORE_PEER_LOCALMSPID=OrdererMSP \
        CORE_PEER_MSPCONFIGPATH="$DIR/$ORDERING_ADMIN/msp" peer channel signconfigtx -f "$work/update.pb"
    tasks_finish "sign the update"
    mapfile -t orderer < <(clients_orderer_options "$1")
    if [[ $3 == yes ]]; then
        endpoints_seal "$work/update.pb"
        orderer=(--orderer "${ADDRESS[proxy]}")
    fi
    wait_for "$1" "order the update of $CHANNEL" endpoints_send "$2" "${orderer[@]}"
}

# endpoints_send ADDRESS OPTION...: fails if the update must be sent again, as during an election.
# Fabric takes no copy of one that it has applied. The orderers' administrator is none of the
# channel's Writers, so Org1's submits it.
endpoints_send() {
    local deadline sent=yes
    task_start_as_admin send-update "${PEERS[0]}" channel update -c "$CHANNEL" -f updates/update.pb \
        "${@:2}"
    wait "${TASKS[send-update]}" || sent=no
    TASKS=()
    if [[ $sent == no ]] && log_holds send-update "retry=no"; then
        fail_showing_log send-update "the update of $CHANNEL was refused" \
            "under a rule on the whole channel, pass --seal"
    fi
    deadline=$((SECONDS + RESEND_AFTER_S))
    until endpoints_include "$1"; do
        [[ $sent == yes ]] && ((SECONDS < deadline)) || return 1
        sleep 0.2
    done
}

endpoints_seal() {
    task_start seal-update "$SELVAGE_PROGRAM" config sign --trust nodes/proxy/trust.yaml \
        --cert "$DIR/$ORDERING_ADMIN"/msp/signcerts/* "$1"
    tasks_finish "seal the update" "enrol a key to the orderers' administrator, in $ORDERING_ADMIN"
}

# endpoints_include ADDRESS: leaves the channel's configuration in updates/old.json.
endpoints_include() {
    local work=$DIR/updates
    mkdir -p "$work"
    task_start_as_admin fetch-config "${PEERS[0]}" channel fetch config "$work/old.block" -c "$CHANNEL"
    tasks_finish "fetch the configuration of $CHANNEL"
    configtxlator proto_decode --type common.Block --input "$work/old.block" |
        jq '.data.data[0].payload.data.config' >"$work/old.json" ||
        fail "cannot decode the configuration of $CHANNEL"
    jq --exit-status --arg wanted "$1" "any(${ENDPOINTS}[]; . == \$wanted)" "$work/old.json" >/dev/null
}
