"""The samples of version 2 of the trust file and of the enrolment, in tests/recorded/upgraded."""

import json

from support.paths import RECORDED
from support.verifier import Verifier

SAMPLE = RECORDED / "upgraded"
COMMITS = json.loads((SAMPLE / "commits.json").read_text())
TRUST, LEDGER = SAMPLE / "trust.yaml", SAMPLE / "ledger/blockfile_000000"


def test_the_trust_file_means_what_it_did(selvage):
    trust = selvage.ok("trust", "show", "--json", TRUST).json()
    assert trust["version"] == 2
    assert [(r["chaincode"], r["seals"], r["endorser_msp_ids"]) for r in trust["rules"]] == [
        ("orders", "transactions", None),
        ("asset", "everything", ["Org1MSP"]),
        ("asset", "requests", None),
    ]


def test_the_enrolments_of_both_versions_count(selvage):
    report = selvage.ok("audit", "--json", "--trust", TRUST, LEDGER).json()
    assert (report["records"]["accepted"], report["transactions"]["verified"]) == (7, 2)
    assert Verifier(TRUST).sealed_in(LEDGER) == [COMMITS[n]["tx_id"] for n in ("before", "after")]
