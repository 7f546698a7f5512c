"""docs/vectors.json, against Selvage and against the verifier that follows docs/formats.md."""

import json
import re
from collections import Counter
from contextlib import nullcontext
from functools import reduce

import pytest

from compat import make_vectors
from compat.library import OK, VERIFY, LibraryKey
from compat.vector_parts import block_file, message
from support.paths import ROOT
from support.verifier import Refused, merkle
from support.verifier.fabric import Header
from support.verifier.ledger import Audit
from support.verifier.seal import check_proposal, read_seal, transient_mac
from support.verifier.signatures import Key
from support.verifier.strict import prefixed, sha384
from support.verifier.trust import Trust
from support.verifier.witnessed import check_checkpoint, check_receipt, standing_leaves

VECTORS = json.loads((ROOT / "docs/vectors.json").read_text())
unhex = bytes.fromhex
KEYS = {name: unhex(key["public_key"]) for name, key in VECTORS["keys"].items()}
ENDORSED, WHOLE = VECTORS["endorsed"], VECTORS["whole_channel"]
TRUST = Trust(VECTORS["trust"])
COUNTED = ("verified", "classical", "pending")


def each(member):
    return pytest.mark.parametrize("case", VECTORS[member].values(), ids=list(VECTORS[member]))


def each_of_all_parts(member):
    parts = {"": VECTORS, "endorsed: ": ENDORSED, "whole channel: ": WHOLE}
    cases = [
        pytest.param(part, case, id=prefix + name)
        for prefix, part in parts.items()
        for name, case in part[member].items()
    ]
    return pytest.mark.parametrize(("part", "case"), cases)


def ledger_of(blocks, part=VECTORS):
    names = {name.lstrip("!?") for block in blocks for name in block} & part["envelopes"].keys()
    return block_file(blocks, {name: unhex(part["envelopes"][name]) for name in names})


def refused_unless(valid):
    return nullcontext() if valid else pytest.raises(Refused)


@pytest.fixture
def run(selvage, tmp_path):
    """Runs a command with the vectors' trust file, and these files."""

    def run(command, *words, part=VECTORS, **files):
        for name, content in (files | {"trust": part["trust"].encode()}).items():
            (tmp_path / name).write_bytes(content)
        return selvage(command, "--json", "--trust", "trust", *words, cwd=tmp_path)

    return run


def test_the_file_follows_from_its_seeds():
    """Selvage makes each ML-DSA signature again, so this holds its signing to the vectors too."""
    made = json.loads(make_vectors.text())
    assert [member for member in made | VECTORS if made[member] != VECTORS[member]] == []


def test_the_page_prints_values_of_the_file():
    page = (ROOT / "docs/formats.md").read_text().partition("| In `vectors.json` |")[2]
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \|$", page, re.MULTILINE)
    assert len(rows) == page.count("\n| ") > 5
    for path, value in rows:
        steps = (int(step) if step.isdigit() else step for step in path.split("."))
        assert reduce(lambda part, step: part[step], steps, VECTORS) == value


@each("keys")
def test_key_id(case):
    encoded = unhex(case["public_key"])
    assert Key(encoded).algorithm == case["algorithm"]
    assert Key(encoded).id == LibraryKey(encoded).id == unhex(case["key_id"])


@each("signatures")
def test_signature(case):
    key, claim = KEYS[case["key"]], [unhex(case[n]) for n in ("message", "context", "signature")]
    assert Key(key).signed(*claim) == case["valid"]
    assert LibraryKey(key).verify(*claim) == (OK if case["valid"] else VERIFY)


def test_merkle_trees():
    """Selvage meets trees in the roll-ups, the checkpoint and the receipts below."""
    leaves, roots = ([*map(unhex, VECTORS["merkle"][name])] for name in ("leaves", "roots"))
    assert [merkle.root(leaves[:count]) for count in range(len(leaves) + 1)] == roots
    for case in VECTORS["merkle"]["inclusions"]:
        count, position = case["count"], case["position"]
        inclusion = message(position, unhex(case["path"]))
        assert merkle.includes(count, roots[count], leaves[position], inclusion) == case["valid"]


def test_the_steps_of_a_seal():
    step = {name: unhex(value) for name, value in VECTORS["seal"].items() if name != "entries"}
    header = Header(message(step["channel_header"], step["signature_header"]))
    seal = read_seal(header, step["sealed_input"])
    entries = [tuple(map(unhex, entry)) for entry in VECTORS["seal"]["entries"]]
    assert seal.transient == transient_mac(step["salt"], entries) == step["transient"]
    assert (seal.digest, seal.signature) == (step["digest"], step["signature"])
    assert step["sealed_input"] in unhex(VECTORS["proposals"]["transient data"]["proposal"])


@each("proposals")
def test_proposal(case):
    proposal = unhex(case["proposal"])
    with refused_unless(case["valid"]):
        check_proposal(Key(KEYS["alice"]), proposal)
    status = LibraryKey(KEYS["alice"]).check_seal(message(proposal))
    assert status == (OK if case["valid"] else VERIFY)


CALL = ["payload", "channel_header", "signature_header", "function"]


@pytest.mark.parametrize(
    ("part", "kind", "key", "envelope", "covered"),
    [
        (ENDORSED, "endorsement", "peer 1", "inline", ["response", "endorser"]),
        (ENDORSED, "transaction", "alice", "inline", CALL),
        (WHOLE, "transaction", "alice", "init", [*CALL, "init"]),
        (WHOLE, "configuration", "bob", "update", ["update", "signature_header"]),
    ],
)
def test_the_steps_of_a_seal_in_an_envelope(part, kind, key, envelope, covered):
    """Both verifiers meet each in that envelope."""
    step = {name: unhex(value) for name, value in part[f"{kind}_seal"].items()}
    context, (hashed, *more) = f"selvage {kind} seal v1".encode(), (step[n] for n in covered)
    listed = [context, unhex(part["genesis"]), step["seal"], sha384(hashed), *more]
    assert sha384(*map(prefixed, listed)) == step["digest"]
    assert LibraryKey(KEYS[key]).verify(step["digest"], context, step["signature"]) == OK
    assert step["sealed"] == step["seal"] + message(step["signature"], first=5)
    held = {"sealed", *covered} - {"init"}
    assert all(step[name] in unhex(part["envelopes"][envelope]) for name in held)


def test_a_finding_names_an_update_by_its_id(run):
    ledger = ledger_of(WHOLE["ledgers"]["a replayed update"]["blocks"], WHOLE)
    (found,) = run("audit", "ledger", part=WHOLE, ledger=ledger).json()["findings"]
    assert found["tx_id"] == WHOLE["update_id"]


@each_of_all_parts("ledgers")
def test_ledger(run, part, case):
    ledger, trust = ledger_of(case["blocks"], part), Trust(part["trust"])
    findings = sorted((found["kind"], found["block"]) for found in case["findings"])
    counts = [case[name] for name in COUNTED]

    audit, checkpoint = Audit(trust, ledger), unhex(part["checkpoint"])
    if case["with_checkpoint"]:
        audit = Audit(trust, ledger, [check_checkpoint(audit, checkpoint)])
    assert (sorted(audit.findings), audit.partial) == (findings, case["partial"])
    assert [Counter(audit.verdicts.values())[name] for name in COUNTED] == counts

    given = ("--checkpoint", "signed") if case["with_checkpoint"] else ()
    result = run("audit", *given, "ledger", part=part, ledger=ledger, signed=checkpoint)
    report = result.json()
    assert sorted((found["kind"], found["block"]) for found in report["findings"]) == findings
    assert [report["transactions"][name] for name in COUNTED] == counts
    assert result.returncode == (1 if findings or case["pending"] else 3 if case["partial"] else 0)


def test_the_checkpoint_holds_for_its_ledger(run):
    ledger, checkpoint = unhex(VECTORS["block_file"]), unhex(VECTORS["checkpoint"])
    audit = Audit(TRUST, ledger)
    assert check_checkpoint(audit, checkpoint).standings_root == merkle.root(standing_leaves(audit))
    result = run("audit", "--checkpoint", "signed", "ledger", ledger=ledger, signed=checkpoint)
    assert (result.returncode, result.json()["checkpoints"][0]["holds"]) == (0, True)


def test_the_checkpoint_shows_a_changed_validation_code(run):
    story = VECTORS["ledgers"]["whole story"]["blocks"]
    blocks = [[name.replace("inline", "!inline") for name in names] for names in story]
    ledger, checkpoint = ledger_of(blocks), unhex(VECTORS["checkpoint"])
    with pytest.raises(Refused, match="other transactions"):
        check_checkpoint(Audit(TRUST, ledger), checkpoint)
    report = run("audit", "--checkpoint", "signed", "ledger", ledger=ledger, signed=checkpoint)
    assert [found["kind"] for found in report.json()["findings"]] == ["altered_history"]


@each_of_all_parts("receipts")
def test_receipt(run, part, case):
    receipt = unhex(part["receipts"].get(case.get("like"), case)["receipt"])
    if "replace" in case:
        assert unhex(case["replace"][0]) in receipt
        receipt = receipt.replace(*map(unhex, case["replace"]), 1)
    with refused_unless(case["valid"]):
        assert check_receipt(Trust(part["trust"]), receipt) == case["tx_id"]
    result = run("verify-receipt", "receipt", part=part, receipt=receipt)
    assert result.returncode == (0 if case["valid"] else 1)
    assert result.json().get("tx_id") == case.get("tx_id")


@pytest.mark.parametrize(
    ("name", "story", "checkpoint"),
    [
        ("inline", "whole story", "checkpoint"),
        ("second", "whole story", "checkpoint"),
        ("by a successor", "rotation", "rotation_checkpoint"),
    ],
)
def test_selvage_makes_the_same_receipt(run, tmp_path, name, story, checkpoint):
    case = VECTORS["receipts"][name]
    ledger = ledger_of(VECTORS["ledgers"][story]["blocks"])
    files = {"ledger": ledger, "signed": unhex(VECTORS[checkpoint])}
    result = run(
        "prove", "--checkpoint", "signed", "--out", "out", case["tx_id"], "ledger", **files
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out").read_bytes() == unhex(case["receipt"])
    successor = VECTORS["keys"]["next"]["key_id"] if story == "rotation" else None
    assert result.json().get("successor_key_id") == successor


@pytest.mark.parametrize(
    ("part", "name"),
    [*((ENDORSED, n) for n in ("inline", "rolled up", "by a retired key")), (WHOLE, "rolled up")],
)
def test_selvage_makes_the_same_receipt_with_endorsers(run, tmp_path, part, name):
    case, ledger = (
        part["receipts"][name],
        ledger_of(part["ledgers"]["story"]["blocks"], part),
    )
    given = ("--checkpoint", "signed", "--out", "out", case["tx_id"], "ledger")
    result = run("prove", *given, part=part, ledger=ledger, signed=unhex(part["checkpoint"]))
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out").read_bytes() == unhex(case["receipt"])
