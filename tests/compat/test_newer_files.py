"""Every file that Selvage reads again: a later version is refused as such, and left as it is."""

import sqlite3
from contextlib import closing

import pytest

from support.ports import free_port


def replacing(old, new, more=b""):
    """`more` is something that version 1 would complain of."""

    def change(path):
        content = path.read_bytes()
        assert old in content
        path.write_bytes(content.replace(old, new, 1) + more)

    return change


def database(version):
    def change(path):
        with closing(sqlite3.connect(path)) as opened:
            query = (
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'sqlite_sequence'"
            )
            for (table,) in opened.execute(query).fetchall():
                opened.execute(f"ALTER TABLE {table} RENAME TO later_{table}")
            opened.execute(f"PRAGMA user_version = {version}")

    return change


YAML = replacing(b"version: 1", b"novelty: 1\nversion: 2")
TRUST = replacing(b"version: 1", b"novelty: 1\nversion: 3")
DOCUMENT = replacing(b"\n\x08\x01", b"\n\x08\x02", b"\x22\x00")
THIRD_VERSION = replacing(b"\n\x08\x01", b"\n\x08\x03", b"\x22\x00")
STATEMENT = replacing(b"\x08\x01\x10\x41", b"\x08\x03\x10\x41")
ENROLMENT = replacing(b"\x08\x01\x10\x01\x1a", b"\x08\x03\x10\x01\x1a")
REQUEST = replacing(b'"selvage_request": 1', b'"selvage_request": 2, "novelty": 1')
DRAFT = replacing(b'"CAEQ', b'"CAMQ')  # 08 01 10 and 08 03 10
LOG = replacing(b"\n", b"\n", b"v2 novelty\n")

AUDIT = "audit --json --trust receipts/trust.yaml receipts/ledger --checkpoint {}"
RECEIPT = "verify-receipt --json --trust receipts/trust.yaml {}"
INSPECT = "inspect --json {}"
GUARD = "guard --check --config files/guard.yaml"
SECRET = "--passphrase-file signer/passphrase"
SIGNER = f"signer --keystore signer/signer.db {SECRET} --listen 127.0.0.1:0"
ROLLUPS = "--rollup-trust files/trust.yaml --rollup-profile files/profile.yaml"
SIGN = "root sign --yes --authority files/root.key --passphrase-file files/passphrase --out out {}"
WITNESS = "checkpoint --json --trust files/trust.yaml --witness files/witness.key"
FOLLOW = "audit --json --follow --trust rollups/trust.yaml --profile files/profile.yaml --state {}"

# The sample, how to make it later, and a command that reads it.
FORMATS = {
    "trust file": ("files/trust.yaml", TRUST, "trust show --json {}"),
    "checkpoint": ("receipts/checkpoint", DOCUMENT, AUDIT),
    "checkpoint, inspected": ("receipts/checkpoint", DOCUMENT, INSPECT),
    "checkpoint's statement": ("receipts/checkpoint", STATEMENT, AUDIT),
    "checkpoint's chain": ("receipts/checkpoint", ENROLMENT, AUDIT),
    "receipt": ("receipts/rollup.receipt", THIRD_VERSION, RECEIPT),
    "receipt, inspected": ("receipts/inline.receipt", THIRD_VERSION, INSPECT),
    "receipt's statement": ("receipts/inline.receipt", STATEMENT, RECEIPT),
    "receipt's chain": ("receipts/inline.receipt", ENROLMENT, RECEIPT),
    "witness's enrolment": (
        "files/witness.key.enrolment",
        ENROLMENT,
        f"{WITNESS} --out out files/genesis.block",
    ),
    "request": ("files/unsigned.request", REQUEST, SIGN),
    "signed request": ("files/signed.request", REQUEST, INSPECT),
    "draft": ("files/unsigned.request", DRAFT, SIGN),
    "keystore": (
        "signer/signer.db",
        database(3),
        f"signer backup --json --keystore {{}} {SECRET} out",
    ),
    "backup": (
        "signer/signer.backup",
        replacing(b"backup v1", b"backup v3"),
        f"signer restore --json --keystore out {SECRET} {{}}",
    ),
    "signing log": ("signer/signer.db.log", LOG, "signer check-log --json {}"),
    "signing log, to go on": ("signer/signer.db.log", LOG, SIGNER),
    "journal": ("signer/waiting.journal", database(3), f"{SIGNER} {ROLLUPS} --rollup-journal {{}}"),
    "guard's state": ("guard-state.db", database(3), GUARD),
    "guard's configuration": ("files/guard.yaml", YAML, GUARD),
    "proxy's configuration": ("files/proxy.yaml", YAML, "proxy --check --config {}"),
    "endorser's configuration": ("files/endorser.yaml", YAML, "endorser --check --config {}"),
    "gate's configuration": ("files/gate.yaml", YAML, "gate --check --config {}"),
    "gate's signatures": ("gate/state/signatures.db", database(2), "gate --config files/gate.yaml"),
    "gate's records": ("gate/state/records.db", database(2), "gate --config files/gate.yaml"),
    "profile": ("files/profile.yaml", YAML, "query --json --profile {} asset Read"),
    "audit's state": ("rollups/audit-state.db", database(3), FOLLOW),
}
AT_VERSION_2 = {"receipt", "receipt, inspected", "keystore", "backup", "guard's state"}
AT_VERSION_2 |= {"journal", "audit's state", "trust file", "witness's enrolment", "draft"}
AT_VERSION_2 |= {name for name in FORMATS if "statement" in name or "chain" in name}


@pytest.mark.parametrize("name", FORMATS)
def test_is_refused(selvage, samples, name):
    sample, make_later, command = FORMATS[name]
    replacing(b":7051", b":%d" % free_port())(samples / "files/profile.yaml")
    make_later(samples / sample)
    before = (samples / sample).read_bytes()
    result = selvage(*command.format(sample).split(), cwd=samples)
    *_, error, hint = result.stderr.splitlines()
    assert result.returncode == 3
    newest = 2 if name in AT_VERSION_2 else 1
    assert error.endswith(f"of version {newest + 1}, and this Selvage reads up to version {newest}")
    assert sample.rpartition("/")[2] in error
    assert hint == "selvage: hint: upgrade: it takes a newer Selvage"
    if "--json" in command:
        assert result.json()["error"]["code"] == "unsupported"
    assert (samples / sample).read_bytes() == before
    assert not (samples / "out").exists()


def test_a_key_file_of_a_later_pkcs8_is_refused(selvage, samples):
    replacing(b"MDQCAQAw", b"MDQCAQIw")(samples / "files/witness.key")  # INTEGER 0, and 2
    result = selvage("key", "info", "--json", "files/witness.key", cwd=samples)
    error = result.json()["error"]
    assert (result.returncode, error["code"]) == (3, "unsupported")
    assert error["message"].endswith("witness.key: the PKCS #8 version is not known")
