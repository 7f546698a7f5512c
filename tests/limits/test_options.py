"""Options that are out of range, too long, or given too often."""

import pytest

from limits.capped import CPU_S, SLACK_BYTES, assert_refused, capped
from limits.profile import profile_with
from limits.table import past, row
from support.network import NET
from support.program import Program

SIGNER = "signer --dev --listen 127.0.0.1:0"
ROLLUPS = f"{SIGNER} --rollup-trust trust --rollup-profile profile --rollup-journal journal"
QUERY = "query --json --profile profile asset Read"
LOAD = "load --json --profile profile asset Put {key}"
REVOKE = f"revoke --json --profile profile --authority key --key-id {'ab' * 16}"
STEADY = f"{LOAD} --rate 1"


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        (row("Keys: `speed --messages`"), "speed --json --messages"),
        (row("Signer: `--max-body`"), f"{SIGNER} --max-body"),
        (row("Signer: `--max-connections`"), f"{SIGNER} --max-connections"),
        (row("Signer: `--cached-keys`"), f"{SIGNER} --cached-keys"),
        (row("Signer: `--workers`"), f"{SIGNER} --workers"),
        (row("Roll-ups: `--rollup-count`"), f"{ROLLUPS} --rollup-count"),
        (row("Roll-ups: `--rollup-backlog`"), f"{ROLLUPS} --rollup-backlog"),
        (row("Audit: `--threads`"), "audit --json ledger --threads"),
        (row("Load: `--max-in-flight`"), f"{STEADY} --max-in-flight"),
        (row("Load: `--keys`"), f"{STEADY} --keys"),
        (row("Load: `--payload-bytes`"), f"{STEADY} {{payload}} --payload-bytes"),
        (row("Sandbox: `demo --transactions`"), "demo --transactions"),
    ],
    ids=str,
)
def test_numbers(limit, words):
    for number in [limit.most + 1] + [limit.least - 1] * (limit.least > 0):
        result = capped(*words.split(), number)
        assert_refused(result, limit, f"must be from {limit.least} to {limit.most}\n")


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        (row("Client: `--timeout`"), f"{QUERY} --timeout"),
        (row("Roll-ups: `--rollup-interval`"), f"{ROLLUPS} --rollup-interval"),
        (row("Roll-ups: `--rollup-drain-timeout`"), f"{ROLLUPS} --rollup-drain-timeout"),
        (row("Load: `--duration`"), f"{STEADY} --duration"),
    ],
    ids=str,
)
def test_times(limit, words):
    for time_ms in (limit.least - 1, limit.most + 1):
        assert_refused(capped(*words.split(), f"{time_ms}ms"), limit, "must be from 1ms to")
    # The longest is taken, so that the command gets as far as the missing profile.
    longest = capped(*words.replace(" profile", " absent").split(), f"{limit.most}ms")
    assert "cannot open absent" in longest.stderr


@past("Audit: `--checkpoint-every`")
def test_the_shortest_time_between_checkpoints(limit):
    follow = "audit --follow --profile profile --trust trust --witness absent --checkpoint-out out"
    too_short = capped(*follow.split(), "--checkpoint-every", f"{limit.most - 1}ms")
    assert_refused(too_short, limit, "must be 1s or more")
    shortest = capped(*follow.split(), "--checkpoint-every", f"{limit.most}ms")
    assert "cannot open absent" in shortest.stderr


def each(option):
    return lambda count: [option.format(n) for n in range(count)]


@pytest.mark.parametrize(
    ("limit", "words", "more", "cause"),
    [
        (row("Commands: Options"), "query", each("--endorser=a"), "more than {} options"),
        (
            row("Keys: A context"),
            "sign --key key --out out secret --context-hex",
            lambda size: ["00" * size],
            "the limit is {}",
        ),
        (
            row("Addresses: A host name"),
            "signer --dev --listen",
            lambda size: ["a" * size + ":1"],
            "its host is over {} bytes",
        ),
        (
            row("Addresses: A Unix socket's path"),
            "signer --dev --listen",
            lambda size: ["unix:" + "a" * size],
            "path has 1 to {} bytes",
        ),
        (row("Client: Transient values"), QUERY, each("--transient={}=a"), "the limit is {}"),
        (
            row("Records: A revocation's reason"),
            f"revoke --profile profile --trust trust --authority key --key-id {'0' * 32} --reason",
            lambda size: ["a" * size],
            "at most {} bytes",
        ),
        (row("Roll-ups: Channels"), ROLLUPS, each("--rollup-trust=trust"), "given {} times"),
        (
            row("Signer: Followed channels"),
            f"{SIGNER} --follow-profile profile",
            each("--follow-trust=trust"),
            "can follow {} channels",
        ),
        (row("Audit: Keys given"), "audit ledger", each("--public=key.pub"), "at most {} times"),
        (
            row("Audit: Files given"),
            "audit --trust trust ledger",
            each("--checkpoint=checkpoint"),
            "more than {} checkpoints",
        ),
        (row("Load: Steps"), LOAD, lambda n: ["--rate", ",".join("1" * n)], "may be {} steps"),
        (
            row("Load: Transactions"),
            f"{LOAD} --rate 1000",
            lambda count: [f"--duration={count}ms"],
            "may have {} transactions",
        ),
        (row("Load: `--rate`"), LOAD, lambda rate: ["--rate", rate], "from 0.001 to {}\n"),
        (
            row("Load: `--key-prefix`"),
            STEADY,
            lambda size: ["--key-prefix", "a" * size],
            "may have {} bytes",
        ),
        (
            row("Load: `--sign-delay`"),
            f"{STEADY} --seal key",
            lambda time_ms: [f"--sign-delay={time_ms}ms"],
            "at most {}ms",
        ),
        (row("Records: `--trust` files"), REVOKE, each("--trust=trust"), "the limit is {}"),
        (
            row("Records: Orderers"),
            f"{REVOKE} --trust trust",
            each("--orderer=127.0.0.1:1"),
            "the limit is {}",
        ),
        (
            row("Sandbox: Further channels"),
            "sandbox --dir sandbox",
            each("--channel=c{}"),
            "the limit is {}",
        ),
        (
            row("Sandbox: Chaincodes"),
            "sandbox --dir sandbox",
            each("--chaincode=c{}=127.0.0.1:1"),
            "the limit is {}",
        ),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_one_too_many(limit, words, more, cause):
    result = capped(*words.split(), *more(limit.most + 1), holding=32 << 20)
    assert_refused(result, limit, cause.format(limit.most))


@past("Addresses: A TLS server name")
def test_a_tls_server_name(limit):
    profile_with(tls_ca="tls.pem", tls_server_name="a" * (limit.most + 1))
    result = capped(*QUERY.split())
    assert_refused(result, limit, f"name is over {limit.most} bytes")


def launch(*options):
    return Program("prlimit", f"--data={SLACK_BYTES}", f"--cpu={CPU_S}", NET)("up", *options)


@past("Launcher: `--batch-size`")
def test_the_launchers_batch_size(limit):
    result = launch("--dir", "network", "--batch-size", limit.most + 1)
    assert_refused(result, limit, f"from {limit.least} to {limit.most},")


@past("Launcher: `--batch-timeout`")
def test_the_launchers_batch_timeout(limit):
    result = launch("--dir", "network", "--batch-timeout", f"{limit.seconds + 1:g}s")
    assert_refused(result, limit, f"to {limit.seconds:g}s,")
