"""The audit of a sealed ledger that real Fabric wrote, on machines that have no Fabric."""

import json

import pytest
import yaml

from support.consortium import finding, findings
from support.paths import RECORDED
from support.verifier import Verifier

BLOCK_FILE = RECORDED / "ledger/blockfile_000000"
TRUST = RECORDED / "trust.yaml"
COMMITS = json.loads((RECORDED / "commits.json").read_text())


@pytest.mark.parametrize("backend", ["portable", None])
def test_verifies_the_good_seals_and_names_the_two_faults(selvage, backend):
    env = {"SELVAGE_BACKEND": backend}
    result = selvage("audit", "--json", "--trust", TRUST, BLOCK_FILE, env=env)
    report = result.json()
    assert (result.returncode, report["transactions"]["verified"]) == (1, 2)
    assert report["records"] == {"accepted": 3, "ignored": 0, "unsupported": 0}
    assert findings(report) == [
        finding("missing_seal", COMMITS["unsealed"]),
        finding("revoked_key", COMMITS["revoked"]),
    ]


def test_the_other_verifier_comes_to_the_same_verdicts():
    audit = Verifier(TRUST).audit(BLOCK_FILE)
    names = ("sealed", "transient", "unsealed", "revoked")
    verdicts = [audit.verdicts[COMMITS[name]["tx_id"]] for name in names]
    assert verdicts == ["verified", "verified", "missing_seal", "revoked_key"]
    assert len(audit.findings) == 2


def test_both_verifiers_catch_a_changed_argument(selvage, tmp_path):
    forged = tmp_path / "blockfile_000000"
    forged.write_bytes(BLOCK_FILE.read_bytes().replace(b"buyer", b"thief", 1))
    report = selvage("audit", "--json", "--trust", TRUST, forged).json()
    assert finding("bad_signature", COMMITS["sealed"]) in findings(report)
    assert Verifier(TRUST).audit(forged).verdicts[COMMITS["sealed"]["tx_id"]] == "bad_signature"


def test_trusts_no_key_just_because_it_is_on_the_ledger(selvage):
    trust = yaml.safe_load(TRUST.read_text())
    trust["roots"][0]["public_key"] = trust["roots"][1]["public_key"]
    report = selvage(
        "audit", "--json", "--trust", "-", BLOCK_FILE, stdin=yaml.safe_dump(trust)
    ).json()
    assert (report["transactions"]["verified"], report["records"]["ignored"]) == (0, 3)
    assert finding("unknown_key", COMMITS["sealed"]) in findings(report)
