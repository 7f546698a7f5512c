"""A checkpoint and receipts from real Fabric, whose keys had all expired five minutes later."""

import json
from datetime import datetime

import pytest

from support.paths import RECORDED
from support.verifier import Refused, Verifier, merkle
from support.verifier.witnessed import check_checkpoint, check_receipt, standing_leaves

FOLDER = RECORDED / "receipts"
TRUST = ("--trust", FOLDER / "trust.yaml")
COMMITS = json.loads((FOLDER / "commits.json").read_text())
OTHER = Verifier(FOLDER / "trust.yaml")
# How each file is checked, and so read.
READERS = {
    "checkpoint": ("audit", FOLDER / "ledger", "--checkpoint"),
    "inline.receipt": ("verify-receipt",),
    "rollup.receipt": ("verify-receipt",),
}


def check(selvage, name, path=None):
    return selvage(*READERS[name], path or FOLDER / name, "--json", *TRUST)


def changed(folder, name, old, new):
    content = (FOLDER / name).read_bytes()
    assert old in content
    (folder / name).write_bytes(content.replace(old, new, 1))
    return folder / name


def test_the_files_beside_a_ledger_are_not_taken_for_damaged_blocks(selvage):
    """commits.json starts as a record would: a length, a number, and twice 32 bytes."""
    assert selvage.ok("audit", "--json", FOLDER).json()["findings"] == []


def test_the_checkpoint_holds(selvage):
    result = check(selvage, "checkpoint")
    report = result.json()
    (checkpoint,) = report["checkpoints"]
    assert (result.returncode, checkpoint["holds"]) == (0, True)
    assert checkpoint["height"] == COMMITS["revocation"]["block"] + 1
    assert report["transactions"]["verified"] == 3


def test_the_other_verifier_comes_to_the_checkpoints_trees():
    audit = OTHER.audit(FOLDER / "ledger/blockfile_000000")
    statement = check_checkpoint(audit, (FOLDER / "checkpoint").read_bytes())
    assert statement.standings_root == merkle.root(standing_leaves(audit))
    assert (audit.findings, list(audit.verdicts.values()).count("verified")) == ([], 3)


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_the_receipt_proves_its_transaction(selvage, mode):
    result = check(selvage, f"{mode}.receipt")
    assert result.returncode == 0
    assert result.json().items() >= (COMMITS[mode] | {"mode": mode}).items()
    receipt = (FOLDER / f"{mode}.receipt").read_bytes()
    assert check_receipt(OTHER.trust, receipt) == COMMITS[mode]["tx_id"]


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_a_changed_argument_does_not_pass(selvage, tmp_path, mode):
    name = f"{mode}.receipt"
    assert check(selvage, name, changed(tmp_path, name, b"buyer", b"thief")).returncode == 1
    with pytest.raises(Refused, match="not a valid transaction"):
        check_receipt(OTHER.trust, (tmp_path / name).read_bytes())


def test_no_enrolment_in_the_sample_outlived_its_recording_by_long(selvage):
    """So the tests above show that the date of checking plays no part."""
    receipt = selvage.ok("inspect", "--json", FOLDER / "inline.receipt").json()["receipt"]
    made = datetime.fromisoformat(receipt["checkpoint"]["time"])
    enrolments = receipt["records"] + receipt["checkpoint"]["chain"]
    assert [record["role"] for record in enrolments] == ["issuer", "client", "witness"]
    for record in enrolments:
        assert (datetime.fromisoformat(record["expires"]) - made).total_seconds() <= 300


def test_a_statement_of_version_2_holds_and_proves(selvage):
    scoped, trust = RECORDED / "scoped", ("--json", "--trust", RECORDED / "scoped/trust.yaml")
    report = selvage.ok("audit", *trust, "--checkpoint", scoped / "checkpoint", FOLDER / "ledger")
    assert report.json()["checkpoints"][0]["holds"]
    proven = selvage.ok("verify-receipt", *trust, scoped / "receipt").json()
    assert (proven["tx_id"], proven["root_ranges_compared"]) == (COMMITS["inline"]["tx_id"], True)
    other = Verifier(scoped / "trust.yaml").trust
    assert check_receipt(other, (scoped / "receipt").read_bytes()) == proven["tx_id"]
