# Checks of what the user typed. Each ends the script with a usage error, or does nothing.

# check_not_empty WHAT VALUE
check_not_empty() {
    [[ -n $2 ]] || fail_usage "$1 needs a value"
}

# check_number WHAT VALUE MIN MAX
check_number() {
    if [[ ! $2 =~ ^[1-9][0-9]{0,8}$ ]] || (($2 < $3 || $2 > $4)); then
        fail_usage "$1 must be a number from $3 to $4, not ${2@Q}"
    fi
}

# The launcher itself waits for blocks, each time for at most TASK_TIMEOUT_S.
check_batch_timeout() {
    if [[ ! $1 =~ ^([1-9][0-9]{0,3}ms|[1-9]s|[12][0-9]s|30s)$ ]]; then
        fail_usage "--batch-timeout must be 1ms to 9999ms or 1s to 30s, not ${1@Q}"
    fi
}

check_certificate() {
    [[ -f $1 && -r $1 ]] || fail_usage "cannot read the file ${1@Q}" "--tls-ca takes a PEM file"
    grep -q -e '-BEGIN CERTIFICATE-' -- "$1" || fail_usage "${1@Q} holds no PEM certificate"
}

# check_mode MODE: of the guard or the gate that this command starts.
check_mode() {
    [[ $1 == @(observe|enforce) ]] ||
        fail_usage "the mode must be observe or enforce, not ${1@Q}" \
            "$NET un$COMMAND removes the $COMMAND"
}

check_trust_file() {
    [[ -f $1 && -r $1 ]] || fail_usage "cannot read the file ${1@Q}" "selvage trust create makes one"
}

check_chaincode_name() {
    local LC_ALL=C
    if [[ ! $1 =~ ^[A-Za-z0-9]+([-_][A-Za-z0-9]+)*$ ]] || ((${#1} > 100)); then
        fail_usage "${1@Q} is not a chaincode name" \
            "use up to 100 letters and digits, with single - or _ between them"
    fi
}

check_channel_name() {
    local LC_ALL=C
    [[ $1 =~ ^[a-z][a-z0-9.-]{0,248}$ ]] || fail_usage "${1@Q} is not a channel name" \
        "use a lower-case letter, and then up to 248 of those, digits, . and -"
}

check_collections() {
    [[ -f $1 && -r $1 ]] || fail_usage "cannot read the file ${1@Q}" "--collections takes a JSON file"
}

check_address() {
    if [[ ! $1 =~ ^([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\]):([0-9]+)$ ]]; then
        fail_usage "${1@Q} is not an address" "write HOST:PORT, such as 127.0.0.1:9999"
    fi
    check_number "the port" "${BASH_REMATCH[2]}" 1 65535
}
