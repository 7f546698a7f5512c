"""A sealed configuration and a gate's posted signature, as real Fabric stored them."""

import json
from collections import Counter

import pytest

from support.block_files import read_blocks, write_mended
from support.paths import RECORDED
from support.verifier import Verifier
from support.verifier.records import POSTED

FOLDER = RECORDED / "whole"
BLOCKS = FOLDER / "ledger/blockfile_000000"
COMMIT = json.loads((FOLDER / "commits.json").read_text())["posted"]


@pytest.fixture
def audit(selvage):
    return lambda *words: selvage(
        "audit", "--json", "--trust", FOLDER / "trust.yaml", *words
    ).json()


def test_the_update_and_the_call_are_verified(audit):
    report = audit("--classical", BLOCKS)
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)
    assert "counting 1 configuration update" in report["verdict"]


def test_the_other_verifier_agrees():
    other = Verifier(FOLDER / "trust.yaml").audit(BLOCKS)
    assert (other.findings, Counter(other.verdicts.values())["verified"]) == ([], 2)
    assert {each.record.kind for each in other.rollups} == {POSTED}


def test_the_call_is_pending_until_the_gate_posts(audit, tmp_path):
    before = list(read_blocks(BLOCKS))[: COMMIT["block"] + 1]
    counts = audit(write_mended(before, tmp_path / "blockfile_000000"))["transactions"]
    assert (counts["verified"], counts["pending"]) == (1, 1)
