# Progress and errors. Both go to stderr, and the exit codes are those of selvage itself.

readonly EXIT_CHECK=1 EXIT_USAGE=2 EXIT_UNFINISHED=3

say() {
    printf '%s: %s\n' "$NET" "$1" >&2
}

# fail_with CODE CAUSE [REMEDY]
fail_with() {
    say "error: $2"
    if [[ -n ${3-} ]]; then
        say "hint: $3"
    fi
    exit "$1"
}

fail() {
    fail_with "$EXIT_UNFINISHED" "$@"
}

fail_usage() {
    fail_with "$EXIT_USAGE" "$1" "${2-see $NET --help}"
}

# fail_showing_log NAME CAUSE [REMEDY]: a failed start removes its logs, so the end of the one that
# matters is shown.
fail_showing_log() {
    say "the log of $1 ends:"
    tail -n 20 "$DIR/logs/$1.log" | cut -c 1-500 | sed 's/^/    /' >&2 || true
    fail "${@:2}"
}
