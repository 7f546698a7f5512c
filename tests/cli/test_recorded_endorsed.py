"""Transaction and endorsement seals in both modes, as real Fabric stored them."""

import json

import pytest
import yaml

from support.paths import RECORDED
from support.verifier import Verifier, merkle
from support.verifier.witnessed import check_checkpoint, check_receipt, standing_leaves

FOLDER = RECORDED / "endorsed"
TRUST = ("--trust", FOLDER / "trust.yaml")
COMMITS = json.loads((FOLDER / "commits.json").read_text())
OTHER = Verifier(FOLDER / "trust.yaml")
MODES = ("inline", "rollup")


def test_every_seal_is_good_and_the_checkpoint_holds(selvage):
    given = ("--checkpoint", FOLDER / "checkpoint", FOLDER / "ledger")
    report = selvage.ok("audit", "--json", "--classical", *TRUST, *given).json()
    counts = {"verified": 2, "transaction_seals": 2, "endorsement_seals": 4}
    assert report["transactions"].items() >= counts.items()
    assert report["checkpoints"][0]["holds"]


def test_the_other_verifier_agrees():
    audit = OTHER.audit(FOLDER / "ledger/blockfile_000000")
    statement = check_checkpoint(audit, (FOLDER / "checkpoint").read_bytes())
    assert statement.standings_root == merkle.root(standing_leaves(audit))
    assert audit.findings == []
    assert [audit.verdicts[COMMITS[mode]["tx_id"]] for mode in MODES] == ["verified"] * 2


@pytest.mark.parametrize("mode", MODES)
def test_the_receipt_proves_its_transaction_and_is_made_again(selvage, tmp_path, mode):
    receipt, tx_id = FOLDER / f"{mode}.receipt", COMMITS[mode]["tx_id"]
    proven = selvage.ok("verify-receipt", "--json", *TRUST, receipt).json()
    assert proven.items() >= (COMMITS[mode] | {"mode": mode}).items()
    assert check_receipt(OTHER.trust, receipt.read_bytes()) == tx_id
    given = ("--checkpoint", FOLDER / "checkpoint", "--out", tmp_path / "again")
    selvage.ok("prove", *TRUST, *given, tx_id, FOLDER / "ledger")
    assert (tmp_path / "again").read_bytes() == receipt.read_bytes()


@pytest.mark.parametrize("sample", ["endorsed", "receipts", "upgraded"])
def test_what_the_real_registry_wrote_passes_a_rule_on_the_whole_channel(selvage, tmp_path, sample):
    """The rule lists an organisation that made no call, so that only the registry is judged."""
    trust = yaml.safe_load((RECORDED / sample / "trust.yaml").read_text())
    blocks = RECORDED / sample / "ledger/blockfile_000000"
    trust["roots"].append(trust["roots"][0] | {"msp_id": "Nobody"})
    trust["rules"] = [{"whole_channel": True, "seals": "requests", "msp_ids": ["Nobody"]}]
    (tmp_path / "trust").write_text(yaml.safe_dump(trust | {"version": 2}))
    result = selvage("audit", "--json", "--trust", tmp_path / "trust", blocks)
    assert (result.json()["findings"], result.json()["records"]["accepted"] > 2) == ([], True)
    assert Verifier(tmp_path / "trust").audit(blocks).findings == []
