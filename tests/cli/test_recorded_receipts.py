"""A checkpoint and receipts from real Fabric, whose keys had all expired five minutes later."""

import json
from datetime import datetime

import pytest

from support.paths import RECORDED

FOLDER = RECORDED / "receipts"
TRUST = ("--trust", FOLDER / "trust.yaml")
COMMITS = json.loads((FOLDER / "commits.json").read_text())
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


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_the_receipt_proves_its_transaction(selvage, mode):
    result = check(selvage, f"{mode}.receipt")
    assert result.returncode == 0
    assert result.json().items() >= (COMMITS[mode] | {"mode": mode}).items()


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_a_changed_argument_does_not_pass(selvage, tmp_path, mode):
    name = f"{mode}.receipt"
    assert check(selvage, name, changed(tmp_path, name, b"buyer", b"thief")).returncode == 1


def test_no_enrolment_in_the_sample_outlived_its_recording_by_long(selvage):
    """So the tests above show that the date of checking plays no part."""
    receipt = selvage.ok("inspect", "--json", FOLDER / "inline.receipt").json()["receipt"]
    made = datetime.fromisoformat(receipt["checkpoint"]["time"])
    enrolments = receipt["records"] + receipt["checkpoint"]["chain"]
    assert [record["role"] for record in enrolments] == ["issuer", "client", "witness"]
    for record in enrolments:
        assert (datetime.fromisoformat(record["expires"]) - made).total_seconds() <= 300


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("old", "new"),
    [(b"\n\x08\x01", b"\n\x08\x02"), (b"\x08\x01\x10\x41", b"\x08\x02\x10\x41")],
    ids=["file", "statement"],
)
def test_a_newer_version_is_refused_as_such(selvage, tmp_path, name, old, new):
    path = changed(tmp_path, name, old, new)
    for result in (check(selvage, name, path), selvage("inspect", "--json", path)):
        error = result.json()["error"]
        assert (result.returncode, error["code"]) == (3, "unsupported")
        assert "is of version 2, and this Selvage reads up to version 1" in error["message"]
        assert str(path) in error["message"]
        assert "newer Selvage" in error["hint"]
