"""Files that are too large, that never end, or that are no files."""

import os

import pytest

from limits.capped import MIB, assert_refused, capped, sparse
from limits.table import past, row
from support.paths import RECORDED
from support.ports import free_port
from support.signing_log import rechain
from support.wire import field, varint

SIGNER = "signer --dev --listen 127.0.0.1:0"
ASK = "signer list-keys --json --signer https://127.0.0.1:{port}"
ENROL = "enrol --json --profile profile --trust trust"
ROOT_SIGN = "root sign --yes --authority key --out out"
RESTORE = "signer restore {} --keystore new.db --key-file secret"
READERS = {
    row("Files: A key file"): [
        "key info --json {}",
        "sign --key {} --out out secret",
        "verify --public {} --signature secret secret",
        "audit --json --public {} ledger",
        "checkpoint --witness {} --trust trust --out out ledger",
        ENROL + " --public key.pub --authority {}",
    ],
    row("Files: A passphrase or token file"): [
        "key generate --out out --passphrase-file {}",
        "signer init --keystore new.db --passphrase-file {}",
        ASK + " --token-file {}",
    ],
    row("Files: A keystore's key file"): ["signer init --keystore new.db --key-file {}"],
    row("Files: A user's certificate"): [ENROL + " --public key.pub --authority key --cert {}"],
    row("Files: A TLS certificate"): [
        SIGNER + " --tls-cert {} --tls-key tls.pem",
        SIGNER + " --tls-cert tls.pem --tls-key {}",
        "registry --id a:1 --listen 127.0.0.1:0 --tls-cert tls.pem --tls-key tls.pem"
        " --tls-client-ca {}",
        ASK + " --signer-ca {}",
    ],
    row("Files: A checkpoint"): ["audit --json --trust trust --checkpoint {} ledger"],
    row("Files: A receipt"): ["verify-receipt --json --trust trust {}"],
    row("Files: A request to an offline root"): [ROOT_SIGN + " {}"],
    row("Files: A keystore's backup"): [RESTORE],
    row("YAML: A trust file"): [
        "trust show --json {}",
        "query --json --profile {} asset Read",
        "guard --config {}",
    ],
    row("Client: Arguments and transient values"): [
        "query --json --profile profile asset Read --arg-file {}",
        "query --json --profile profile asset Read --transient-file a={}",
    ],
}
CASES = [(limit, words) for limit, commands in READERS.items() for words in commands]


def run(words, path, **caps):
    return capped(*words.format(path, port=free_port()).split(), **caps)


@pytest.mark.parametrize(("limit", "words"), CASES, ids=str)
def test_refuses_a_large_file_without_reading_it(limit, words):
    result = run(words, sparse("large", limit.most + 1))
    assert_refused(result, limit, f"large is larger than the limit of {limit.most} bytes")


@pytest.mark.parametrize(
    ("limit", "words"),
    [pytest.param(*case, marks=[pytest.mark.slow] * (case[0].most >= 64 * MIB)) for case in CASES],
    ids=str,
)
def test_reads_an_endless_file_only_to_its_limit(limit, words):
    result = run(words, "/dev/zero", holding=3 * limit.most, cpu_s=10 + limit.most // (50 * MIB))
    assert_refused(result, limit, f"/dev/zero is larger than the limit of {limit.most} bytes")


def test_takes_a_key_file_of_the_largest_size(here):
    padded = (here / "key.pub").read_text().ljust(row("Files: A key file").most, "\n")
    (here / "padded").write_text(padded)
    assert capped("key", "public", "padded").stdout == (here / "key.pub").read_text()


@pytest.mark.parametrize("endless", [False, True])
@past("Files: A signature file")
def test_a_large_signature_is_a_bad_one(endless, limit):
    path = "/dev/zero" if endless else sparse("large", limit.most + 1)
    result = run("verify --public key.pub --signature {} secret", path)
    assert_refused(result, limit, "far too large to be a signature")


@past("Files: Any other file for `inspect`")
def test_inspect_refuses_a_large_file(limit):
    result = capped("inspect", "--json", sparse("large", limit.most + 1))
    assert_refused(result, limit, f"the limit of {limit.most} bytes")


@past("Files: Values in its JSON")
def test_counts_the_values_of_a_request_before_it_parses_them(here, limit):
    (here / "request").write_text("[" + "{}," * 1_000_000 + "{}]")
    assert_refused(run(ROOT_SIGN + " {}", "request"), limit, f"has over {limit.most} values")


@pytest.mark.parametrize("name", ["blockfile_000001", "one.block"])
@past("Files: A block")
def test_a_block_beyond_the_limit_is_damage_and_is_not_read(name, limit):
    most = limit.most
    sparse(name, most + 100, field(1, b"") if name == "one.block" else varint(most + 1))
    result = capped("audit", "--json", "--threads", 1, "ledger", name)
    (finding,) = result.json()["findings"]
    assert (result.returncode, finding["kind"]) == (1, "damaged_file")
    assert f"beyond the limit of {most // MIB} MiB" in finding["message"]


def test_a_length_that_lies_takes_no_memory(here):
    blocks = (here / "ledger/blockfile_000000").read_bytes()
    (here / "blockfile_000000").write_bytes(blocks + varint(row("Files: A block").most) + b"\1")
    report = capped("audit", "--json", "--threads", 1, "blockfile_000000").json()
    assert [notice["kind"] for notice in report["notices"]] == ["torn_tail"]


@past("Files: A line of the signing log")
def test_a_long_line_ends_the_check_of_a_signing_log(limit):
    log = sparse("log", 1 << 40, b"v1 n=" + b"1" * limit.most)
    assert_refused(capped("signer", "check-log", log), limit, f"is over {limit.most} bytes")


@past("Files: Lines that a `recover` line")
def test_a_signing_log_steps_back_only_so_far(limit, here):
    after = f"after={'0' * 96}"
    lines = [f"v1 n={limit.most + 2} event=start {after}", f"v1 n=2 time=0 event=recover {after}"]
    (here / "log").write_text("".join(rechain(lines)))
    result = capped("signer", "check-log", "--partial", "log")
    assert_refused(result, limit, f"limit of {limit.most} entries back")


@pytest.mark.slow
@past("Files: Zeros that a power cut left")
def test_a_signing_log_may_end_in_zeros_but_not_without_end(limit):
    lines = (RECORDED / "signer/signer.db.log").read_bytes()
    log = sparse("log", len(lines) + limit.most, lines)
    assert capped("signer", "check-log", "--json", log).json()["torn_lines"] == 1
    assert_refused(capped("signer", "check-log", "/dev/zero"), limit, "line 1: it was altered")


@pytest.mark.parametrize(
    ("pipe", "words"),
    [
        ("pipe", "signer recover name --keystore pipe --key-file secret"),
        ("pipe", "audit --follow --profile profile --trust trust --state pipe"),
        ("pipe", SIGNER + " --rollup-trust trust --rollup-profile profile --rollup-journal pipe"),
        ("msp/keystore/priv_sk", "query --profile profile asset Read"),
        ("key.enrolment", "checkpoint --witness key --trust trust --out out ledger"),
    ],
)
def test_waits_for_no_pipe_where_a_file_must_be(here, pipe, words):
    (here / pipe).unlink(missing_ok=True)
    os.mkfifo(pipe)
    result = capped(*words.split())
    assert result.returncode == 3
    assert f"{pipe}: it is not a regular file" in result.stderr
