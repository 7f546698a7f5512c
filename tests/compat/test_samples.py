"""The samples stay as they were stored, and those in files/ open whole.

The others are opened by test_recorded*.py, test_signer_sample.py, test_guard_view.py and
test_follow.py.
"""

import base64
import hashlib
import json
import re

import pytest

from support.paths import RECORDED, ROOT
from support.verifier import Verifier
from support.verifier.keys import Keys
from support.verifier.records import Record
from support.wire import one

PINS = {
    name: digest
    for digest, name in map(str.split, (RECORDED / "SHA256SUMS").read_text().splitlines())
}
ROOT_ID, COMPOSITE_ID = "4fb16be5b4f4488faf543a7f2e3ad8f6", "15a82cb30d2ecf756fbb6a6eb4571381"
WITNESS_ID = "4e5ca5a2731ddf5d68986c11c8f8734d"


@pytest.fixture
def run(selvage, samples):
    return lambda command: selvage.ok(*command.split(), cwd=samples / "files")


def test_every_sample_is_pinned_and_unchanged():
    files = (path for path in RECORDED.rglob("*") if path.is_file())
    found = {
        str(p.relative_to(RECORDED)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files
    }
    del found["README.md"], found["SHA256SUMS"]
    assert found == PINS


def test_the_manual_names_a_pinned_sample_for_each_format():
    table = (ROOT / "docs/compatibility.md").read_text().partition("| Sample |\n")[2]
    rows = table.partition("\n\n")[0].splitlines()[1:]
    assert rows
    for row in rows:
        named = re.findall(r"`(.+?)`", row.split("|")[3])
        assert named
        assert all(any(pinned.startswith(name) for pinned in PINS) for name in named), row


def test_each_private_key_says_that_it_is_a_sample():
    keys = [text for name in PINS if b"PRIVATE KEY" in (text := (RECORDED / name).read_bytes())]
    assert keys
    assert all(text.startswith(b"TEST SAMPLE: ") for text in keys)


def test_the_trust_file_means_what_it_did(run):
    trust = run("trust show --json trust.yaml").json()
    (root,), (rule,) = trust["roots"], trust["rules"]
    assert (trust["channel"], trust["rollup_deadline_blocks"]) == ("mychannel", 50)
    assert (root["key_id"], root["from_block"], root["to_block"]) == (ROOT_ID, 0, 800)
    assert (rule["chaincode"], rule["from_block"], rule["to_block"]) == ("asset", 1, 900)
    assert (rule["msp_ids"], rule["algorithms"]) == (["Org1MSP"], ["ml-dsa-65", "ml-dsa-87"])
    assert rule["exempt"] == [{"msp_id": "Org1MSP", "subject": "CN=batch,OU=client"}]


def test_the_root_key_signs_the_request(run, samples):
    root = "--authority root.key --passphrase-file passphrase"
    run(f"root sign --yes {root} --out new unsigned.request")
    records = []
    for name in ("new", "signed.request"):
        (item,) = json.loads((samples / "files" / name).read_text())["items"]
        records.append(base64.b64decode(item["record"]))
        keys = Keys(Verifier(samples / "files/trust.yaml").trust)
        keys.accept(Record(records[-1]), 1)
        assert keys.enrolments[0].key.id.hex() == COMPOSITE_ID
    assert one(records[0], 3) == one(records[1], 3)


def test_the_signed_request_and_its_key_open(run):
    (record,) = run("inspect --json signed.request").json()["request"]["records"]
    assert (record["draft"], record["role"], record["signer_id"]) == (False, "issuer", ROOT_ID)
    key = run("key info --json composite.key").json()
    assert (key["private"], key["key_id"], record["key_id"]) == (True, COMPOSITE_ID, COMPOSITE_ID)


def test_the_witness_signs(run):
    words = "checkpoint --json --trust trust.yaml --witness witness.key --out new genesis.block"
    assert run(words).json()["checkpoint"]["witness"] == WITNESS_ID


def test_the_guards_configuration_and_its_profile_mean_what_they_did(run):
    assert run("guard --check --config guard.yaml").stdout.splitlines() == [
        "chaincode  asset, in enforce mode",
        "listen     127.0.0.1:9999, mutual TLS, as asset_1.0:9c1b",
        "upstream   127.0.0.1:9998, mutual TLS, as inner_1.0:77aa",
        "channel    trust.yaml, through profile.yaml",
    ]


def test_the_proxys_configuration_means_what_it_did(run):
    assert run("proxy --check --config proxy.yaml").stdout.splitlines() == [
        "listen     127.0.0.1:9991, no TLS, no token",
        "  peer     as in each channel's profile",
        "  orderer  as in each channel's configuration",
        "listen     127.0.0.1:9992, mutual TLS, with a token",
        "  peer     127.0.0.1:9051, mutual TLS",
        "  orderer  127.0.0.1:7050, no TLS",
        "  orderer  127.0.0.1:8050, no TLS",
        "channel    trust-v2.yaml, through profile.yaml",
        "signer     https://127.0.0.1:7800",
        "mode       rollup",
    ]


def test_the_endorsers_configuration_means_what_it_did(run):
    assert run("endorser --check --config endorser.yaml").stdout.splitlines() == [
        "listen     127.0.0.1:9994, mutual TLS",
        "peer       127.0.0.1:7051, mutual TLS",
        "channel    trust-v2.yaml",
        "signer     https://127.0.0.1:7800",
        "mode       rollup",
    ]


def test_the_gates_configuration_means_what_it_did(run):
    assert run("gate --check --config gate.yaml").stdout.splitlines() == [
        "mode       enforce",
        "listen     127.0.0.1:9996, mutual TLS",
        "orderer    127.0.0.1:7050, TLS",
        "channel    ../gate/trust.yaml",
        "others     pass",
        "state      ../gate/state",
        "ages       envelopes 300 s, view 30 s, unproven signatures 7200 s",
    ]
