# The network's folder, DIR. The launcher removes only what it put there.

readonly MARKER=.selvage-network
readonly FOLDER_ENTRIES=(
    builder chaincodes channels identities logs nodes pids updates
    configtx.yaml identities.yaml genesis.block ledger
    org{1,2,3}.env org{1,2,3}-{admin,user1}{,-proxy}.yaml
)
FOLDER_CLAIMED=no

folder_holds_network() {
    [[ -f $DIR/$MARKER ]]
}

folder_check_free() {
    if folder_holds_network; then
        fail "$DIR already holds a network" "end it with: $NET down --dir ${DIR@Q}"
    fi
    if [[ -e $DIR && (! -d $DIR || -n $(ls -A -- "$DIR")) ]]; then
        fail "$DIR exists and is not an empty folder" "choose another --dir"
    fi
}

# Writes the marker, which holds what later commands must know. Of two starts in one folder, only
# one can create it.
folder_claim() {
    local made=no
    if [[ ! -d $DIR ]]; then
        mkdir -p -- "$DIR" || fail "cannot create $DIR" "choose another --dir"
        made=yes
    fi
    set -o noclobber
    printf '%s\n' "$made $DATABASE $PORT_BASE ${CHAINCODES[*]}" "$ORG_COUNT" \
        "$CONSENSUS $MUTUAL_TLS" >"$DIR/$MARKER" && FOLDER_CLAIMED=yes
    set +o noclobber
    [[ $FOLDER_CLAIMED == yes ]] || fail "cannot claim $DIR" "choose another --dir"
    mkdir "$DIR"/{chaincodes,logs,pids}
    mkdir --mode=700 "$DIR"/{identities,nodes} # for private keys and CouchDB's password
}

# Takes up the settings with which the network was started.
folder_open() {
    local chaincodes orgs consensus mutual_tls
    folder_holds_network || fail "no network in $DIR" "start one with $NET up, or pass its --dir"
    {
        read -r _ DATABASE PORT_BASE chaincodes || true
        read -r orgs || true
        read -r consensus mutual_tls || true
    } <"$DIR/$MARKER"
    [[ $orgs != 3 ]] || ORG_COUNT=3
    CONSENSUS=${consensus:-$CONSENSUS} MUTUAL_TLS=${mutual_tls:-$MUTUAL_TLS}
    [[ $PORT_BASE =~ ^[0-9]+$ ]] || fail "$DIR/$MARKER is damaged" "start afresh after $NET down"
    read -r -a CHAINCODES <<<"$chaincodes"
    topology_assign_ports
}

folder_remove() {
    local made
    read -r made _ <"$DIR/$MARKER" || true
    rm -rf -- "${FOLDER_ENTRIES[@]/#/"$DIR/"}" || fail "cannot empty $DIR"
    rm -- "$DIR/$MARKER" # last, so that an interrupted removal can be repeated
    if [[ $made == yes ]] && ! rmdir -- "$DIR" 2>/dev/null; then
        say "kept $DIR: it holds files that are not the network's"
    fi
}
