# Who answers at the address in asset's package: asset itself, a guard, or nobody. The package never
# changes. Behind a guard the chaincode is the node asset-upstream, on a port of its own.
#
# Whoever takes over is made ready first, so the address is silent only between one process's end
# and the next one's start. Every step may be repeated.

takeover_holder() {
    cat "$DIR/chaincodes/asset/holder" 2>/dev/null || echo asset
}

# takeover_nodes: those that should be running for asset, one on each line.
takeover_nodes() {
    case $(takeover_holder) in
    asset) echo asset ;;
    guard) printf '%s\n' guard asset-upstream ;;
    nobody) echo asset-upstream ;;
    esac
}

takeover_require_asset() {
    topology_has asset || fail "this network does not run asset" "$NET up deploys it by default"
    grep -qF "\"${ADDRESS[asset]}\"" "$DIR/chaincodes/asset/connection.json" ||
        fail "asset has been deployed to an address of your own" "run selvage guard there yourself"
}

takeover_vacate() {
    nodes_start asset-upstream
    processes_stop asset guard
    echo nobody >"$DIR/chaincodes/asset/holder"
}

# takeover_give asset|guard
takeover_give() {
    preflight_ports "$1"
    echo "$1" >"$DIR/chaincodes/asset/holder"
    nodes_start "$1"
}

# takeover_configure MODE TRUST_FILE: a file that the guard would refuse changes nothing.
takeover_configure() {
    local package_id
    chaincodes_locate_selvage
    package_id=$(lifecycle_package_id asset)
    service_configure guard guard "$2" MODE="$1" PACKAGE_ID="$package_id" \
        UPSTREAM="${ADDRESS[asset-upstream]}"
}

takeover_step_back() {
    processes_stop guard
    process_running asset || takeover_give asset
    processes_stop asset-upstream
}
