# The chaincodes that `net up` runs itself: asset and selvage-registry.

readonly BUILD_TIMEOUT_S=900
ASSET_PROGRAM= # stays empty when it has to be built

chaincodes_locate() {
    if topology_has asset; then
        chaincodes_locate_asset
    fi
    if topology_has selvage-registry; then
        chaincodes_locate_selvage
    fi
}

chaincodes_locate_asset() {
    if command -v selvage-asset-chaincode >/dev/null; then
        ASSET_PROGRAM=$(program_path selvage-asset-chaincode)
    elif ! command -v go >/dev/null; then
        fail "selvage-asset-chaincode is not on PATH, nor is go to build it" \
            "install Go from https://go.dev/dl/, or leave asset out of --chaincodes"
    fi
}

# Sets SELVAGE_PROGRAM.
chaincodes_locate_selvage() {
    local wanted=${SELVAGE_BIN:-$OWN_SELVAGE}
    if [[ -f $wanted && -x $wanted ]]; then
        SELVAGE_PROGRAM=$(realpath -- "$wanted")
    elif [[ -n ${SELVAGE_BIN-} ]]; then
        fail "SELVAGE_BIN is ${SELVAGE_BIN@Q}, which is not a program"
    elif command -v selvage >/dev/null; then
        SELVAGE_PROGRAM=$(program_path selvage)
    else
        fail "selvage is neither at $OWN_SELVAGE nor on PATH" \
            "build or install it, or set SELVAGE_BIN"
    fi
}

# Builds in a copy, because go writes to go.mod and go.sum.
chaincodes_build() {
    if ! topology_has asset || [[ -n $ASSET_PROGRAM ]]; then
        return
    fi
    local source=chaincodes/asset.source
    ASSET_PROGRAM=$DIR/$source/selvage-asset-chaincode
    say "building the asset chaincode"
    cp -R "$TOP/examples/asset-chaincode" "$DIR/$source"
    task_start_within "$BUILD_TIMEOUT_S" build-asset env --chdir="$source" GOWORK=off \
        go build -mod=mod -buildvcs=false -o "$ASSET_PROGRAM" .
    tasks_finish "build the asset chaincode" "it needs Go 1.22 or later and access to Go's \
modules; or put selvage-asset-chaincode on PATH"
}

chaincodes_deploy() {
    if topology_has asset; then
        chaincodes_serve asset "$ASSET_PROGRAM"
        node_create asset-upstream "$ASSET_PROGRAM" --listen "${ADDRESS[asset-upstream]}" \
            --id "$(lifecycle_package_id asset)"
    fi
    if topology_has selvage-registry; then
        chaincodes_serve selvage-registry "$SELVAGE_PROGRAM" registry
    fi
}

# chaincodes_serve NAME COMMAND...
chaincodes_serve() {
    say "deploying $1"
    lifecycle_package "$1" "${ADDRESS[$1]}"
    node_create "$@" --listen "${ADDRESS[$1]}" --id "$(lifecycle_package_id "$1")"
    nodes_start "$1"
    lifecycle_define "$1"
}
