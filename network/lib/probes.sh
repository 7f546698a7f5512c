# Ways to see how far a node has come.

readonly WAIT_TIMEOUT_S=120

# port_listening PORT: on 127.0.0.1 or on every address. It asks the kernel, since to connect would
# disturb a program that is not ours.
port_listening() {
    local address='(0+|(0+FFFF0000)?0100007F)' port listen=0A
    printf -v port %04X "$1"
    grep -qsE "^ *[0-9]+: $address:$port [0-9A-F:]+ $listen " /proc/net/tcp /proc/net/tcp6
}

# log_holds NAME TEXT
log_holds() {
    [[ -n $2 ]] && grep -qF -e "$2" "$DIR/logs/$1.log"
}

# operations_get NODE PATH: prints the whole answer.
operations_get() {
    {
        printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&3
        timeout 5 cat <&3
    } 2>/dev/null 3<>"/dev/tcp/127.0.0.1/${PORT[$1:operations]}"
}

service_ready() {
    [[ $(operations_get "$1" /readyz) == HTTP/1.?' 200 '* ]]
}

# metric_of NODE METRIC: prints its value for our channel, or 0 while the node reports none.
metric_of() {
    operations_get "$1" /metrics |
        awk -v name="$2{channel=\"$CHANNEL\"}" '$1 == name { n = $2 } END { printf "%d\n", n }' ||
        true
}

# metric_reaches NODE METRIC VALUE
metric_reaches() {
    (($(metric_of "$1" "$2") >= $3))
}

# wait_for NODE GOAL CHECK...: repeats the check until it passes, as long as the node runs.
wait_for() {
    local deadline=$((SECONDS + WAIT_TIMEOUT_S))
    until "${@:3}"; do
        process_running "$1" || fail_showing_log "$1" "$1 ended before it could $2"
        ((SECONDS < deadline)) || fail_showing_log "$1" "$1 did not $2 in $WAIT_TIMEOUT_S s"
        sleep 0.2
    done
}
