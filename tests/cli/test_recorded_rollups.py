"""Roll-ups that a signer posted to real Fabric, checked on machines that have no Fabric."""

import json

from support.block_files import read_blocks
from support.paths import RECORDED
from support.verifier import Verifier
from support.wire import one

BLOCK_FILE = RECORDED / "rollups/ledger/blockfile_000000"
TRUST = RECORDED / "rollups/trust.yaml"
COMMITS = json.loads((RECORDED / "rollups/commits.json").read_text())


def audit(selvage, block_file):
    result = selvage("audit", "--json", "--trust", TRUST, block_file)
    report = result.json()
    assert result.returncode == 1
    counts = report["transactions"]
    return counts["verified"], counts["pending"], {found["kind"] for found in report["findings"]}


def proven(*names):
    return [COMMITS[name]["tx_id"] for name in names]


def changed_copy(folder, old, new):
    copy = folder / "blockfile_000000"
    copy.write_bytes(BLOCK_FILE.read_bytes().replace(old, new, 1))
    return copy


def test_both_verifiers_prove_the_seals_that_were_rolled_up(selvage):
    assert audit(selvage, BLOCK_FILE) == (4, 1, set())
    assert Verifier(TRUST).sealed_in(BLOCK_FILE) == proven("first", "second", "third", "fourth")


def test_names_the_seal_that_is_pending(selvage):
    (notice,) = selvage("audit", "--json", "--trust", TRUST, BLOCK_FILE).json()["notices"]
    assert notice["kind"] == "pending_seal"
    assert "{tx_id}, in block {block}".format(**COMMITS["pending"]) in notice["message"]


def test_neither_proves_a_changed_argument(selvage, tmp_path):
    forged = changed_copy(tmp_path, b"buyer", b"thief")
    assert audit(selvage, forged)[0] == 3
    assert Verifier(TRUST).sealed_in(forged) == proven("second", "third", "fourth")


def test_both_catch_a_changed_digest(selvage, tmp_path):
    calls = (call for block in read_blocks(BLOCK_FILE) for call in block.valid_calls)
    digests = next(one(rollup, 5) for call in calls for rollup in call.rollups)
    forged = changed_copy(tmp_path, digests, bytes(48) + digests[48:])
    verified, _, kinds = audit(selvage, forged)
    assert (verified, "bad_data_hash" in kinds) == (1, True)
    found = {kind for kind, _ in Verifier(TRUST).audit(forged).findings}
    assert found == kinds - {"altered_transaction"}  # which only places the bad data hash
    assert Verifier(TRUST).sealed_in(forged) == proven("fourth")
