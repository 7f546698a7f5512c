"""Small outside ledgers, on which the rules of evidence are easily got wrong."""

import pytest
import yaml

from support.paths import outside_data
from support.verifier import Verifier
from support.verifier.ledger import Audit
from support.verifier.witnessed import check_checkpoint

CASES = {
    "namespace-alias": ([("bad_namespace", 3)], None),
    "replayed-call": ([("duplicate_tx_id", 4)], None),
    "backdated-seal": ([("expired_key", 3)], None),
    "false-rollup": ([], "forged_rollup"),
    "junk-in-a-query": ([], "ignored_seal"),
    "void-newer-record": ([], None),
}


@pytest.mark.parametrize("name", CASES)
def test_the_audit(selvage, name):
    folder, (findings, notice) = outside_data(f"cases/{name}"), CASES[name]
    checkpoints = list(folder.glob("checkpoint"))
    given = (f"--checkpoint={path}" for path in checkpoints)
    result = selvage("audit", "--json", "--trust", "trust.yaml", *given, "ledger", cwd=folder)
    report = result.json()
    assert [(each["kind"], each["block"]) for each in report["findings"]] == findings
    assert all(each["tx_id"] for each in report["findings"])
    assert result.returncode == (1 if findings else 0)
    assert not notice or notice in {each["kind"] for each in report["notices"]}

    (blocks,) = folder.glob("ledger/**/blockfile_*")
    other = Verifier(folder / "trust.yaml").audit(blocks)
    witnessed = [check_checkpoint(other, path.read_bytes()) for path in checkpoints]
    assert Audit(other.trust, blocks.read_bytes(), witnessed).findings == findings


def test_a_receipt_from_a_witness_that_ended_the_root_sooner(selvage, tmp_path):
    """The folder's own checkpoint has no ranges, so a new witness signs the ledger again."""
    folder = outside_data("cases/receipt-root-range")
    old = selvage.ok(
        "verify-receipt", "--json", "--trust", "trust.yaml", "receipt", cwd=folder
    ).json()
    assert old["root_ranges_compared"] is False

    def run(*words):
        return selvage(*words, cwd=tmp_path)

    run("root", "create", "--out", "root.key")
    pin = {"msp_id": "Auditor", "public_key": (tmp_path / "root.pub").read_text()}
    for name in ("trust.yaml", "witness-trust.yaml"):
        trust = yaml.safe_load((folder / name).read_text())
        (tmp_path / name).write_text(yaml.safe_dump(trust | {"roots": [*trust["roots"], pin]}))
    theirs, ledger = ("--trust", "witness-trust.yaml"), folder / "ledger"
    run("witness", "create", *theirs, "--authority", "root.key", "--out", "witness")
    run("checkpoint", *theirs, "--witness", "witness", "--out", "checkpoint", ledger)
    run("prove", *theirs, "--checkpoint", "checkpoint", "--out", "receipt", old["tx_id"], ledger)
    assert run("verify-receipt", *theirs, "receipt").returncode == 0
    result = run("verify-receipt", "--trust", "trust.yaml", "receipt")
    assert (result.returncode, "other roots or ranges" in result.stderr) == (1, True)

    ours = ("--trust", "trust.yaml")
    run("checkpoint", *ours, "--witness", "witness", "--out", "ours", ledger)
    result = run("verify-receipt", *ours, "--checkpoint", "ours", folder / "receipt")
    assert (result.returncode, f"{old['key_id']}, is revoked" in result.stderr) == (1, True)
