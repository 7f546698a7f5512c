"""libselvage gives the commands' verdicts. With a sanitized build, a leak fails these tests."""

import json
import os
from datetime import datetime

import pytest

from support.api import api_driver, compile_against_library
from support.audit_case import AuditCase, places, tx_id_of
from support.block_files import read_blocks
from support.made_up_ledger import MVCC_READ_CONFLICT, Member
from support.paths import RECORDED, ROOT
from support.scripted_deliver import block_messages

RECEIPTS = RECORDED / "receipts"
TRUST = ("--trust", RECEIPTS / "trust.yaml")
CHECKPOINT = ("--checkpoint", RECEIPTS / "checkpoint")
RECEIPT = RECEIPTS / "inline.receipt"
LEDGER = RECEIPTS / "ledger"


@pytest.fixture
def api():
    return api_driver()


def block_paths(blocks, folder):
    paths = []
    for number, message in enumerate(block_messages(blocks)):
        paths.append(folder / f"{number}.block")
        paths[-1].write_bytes(message)
    return paths


def same_audit(from_api, from_command):
    """Gives the library's report, once it agrees with the command's."""
    ours = from_api.json()
    theirs = json.loads(from_command.stdout.replace(str(CHECKPOINT[1]), "checkpoint 1"))
    assert from_api.returncode == from_command.returncode
    for name in ("verdict", "blocks", "height", "transactions", "finding_count"):
        assert ours[name] == theirs[name], name
    assert ours.get("trust_hash") == theirs["trust_hash"]
    for name in ("required", "required_good"):
        assert ours[name] == (theirs["coverage"] or {}).get(name, 0)
    for name in ("findings", "acknowledged", "unmatched_acknowledgements", "notices", "caveats"):
        assert ours[name] == [
            {key: item.get(key) for key in ("kind", "block", "tx_id")}
            | {"message": item.get("message") or item["reason"]}
            for item in theirs[name]
        ]
    return ours


def failure(result):
    assert "verdict" not in result.json()
    assert "tx_id" not in result.json()
    return f"{result.json()['status']}: {result.json()['error']}"


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        (RECORDED, ()),
        (RECORDED, ("--trust", RECORDED / "trust.yaml")),
        (RECORDED, ("--trust", RECORDED / "trust.yaml", "--classical")),
        (RECORDED, (*TRUST, *CHECKPOINT)),
        (RECORDED / "rollups", ("--trust", RECORDED / "rollups/trust.yaml", "--threads", 1)),
        (RECEIPTS, (*TRUST, *CHECKPOINT)),
    ],
)
def test_recorded_ledgers_get_the_commands_verdict(api, selvage, tmp_path, folder, options):
    ledger = folder / "ledger"
    expected = selvage("audit", "--json", *options, ledger)
    same_audit(api("audit", *options, ledger), expected)
    same_audit(api("audit-blocks", *options, *block_paths(read_blocks(ledger), tmp_path)), expected)


def test_the_orderers_signature_is_checked_by_default(api, selvage, tmp_path):
    blocks = list(read_blocks(LEDGER))
    blocks[-1].envelopes = blocks[-2].envelopes
    paths = block_paths(blocks, tmp_path)
    report = same_audit(api("audit-blocks", *paths), selvage("audit", "--json", *paths))
    assert "bad_orderer_signature" in {each["kind"] for each in report["findings"]}


@pytest.mark.parametrize(
    ("kept", "status", "kind"),
    [
        (slice(2, None), "not_found", "late_start"),
        (slice(-1), "verification_failed", "truncated_history"),
    ],
)
def test_part_of_a_ledger_does_not_pass(api, selvage, tmp_path, kept, status, kind):
    paths = block_paths(read_blocks(LEDGER), tmp_path)[kept]
    options = (*TRUST, *CHECKPOINT) if kind == "truncated_history" else TRUST
    expected = selvage("audit", "--json", *options, *paths)
    report = same_audit(api("audit-blocks", *options, *paths), expected)
    assert report["status"] == status
    assert kind in {each["kind"] for each in report["findings"] + report["notices"]}


@pytest.mark.parametrize("count", [2, 1001])
def test_acknowledged_findings_stand_apart(api, selvage, tmp_path, count):
    case, alice = AuditCase(selvage, tmp_path), Member()
    case.add(*(alice.call() for _ in range(count)))
    case.add(alice.call(), code=MVCC_READ_CONFLICT)
    assert case.acknowledge().returncode == 0

    def audit():
        paths = block_paths(case.blocks, tmp_path)
        return same_audit(api("audit-blocks", "--trust", case.path, *paths), case.run("--json"))

    report = audit()
    assert (report["status"], report["findings"], report["acknowledged_count"]) == ("ok", [], count)
    assert report["acknowledged"][0]["message"] == "dealt with"
    case.add(alice.call())
    assert [place[:2] for place in places(audit()["findings"])] == [("missing_seal", 3)]
    del case.blocks[1:]
    assert audit()["unmatched_acknowledgements"]


def test_a_block_that_was_refused_fails_the_audit(api, tmp_path):
    paths = block_paths(read_blocks(LEDGER), tmp_path)
    again = api("audit-blocks", *TRUST, *paths[:3], paths[1], *paths[3:])
    assert failure(again) == "malformed: block 1 comes after block 2"
    paths[-1].write_bytes(paths[-1].read_bytes()[:-9])
    cut = api("audit-blocks", *TRUST, *paths)
    assert failure(cut).startswith(f"malformed: in place of block {len(paths) - 1}: ")


@pytest.mark.parametrize(
    "name", ["receipts/inline.receipt", "receipts/rollup.receipt", "scoped/receipt"]
)
def test_a_receipt_proves_what_the_command_says(api, selvage, name):
    arguments = ("--trust", (RECORDED / name).with_name("trust.yaml"), RECORDED / name)
    expected = selvage.ok("verify-receipt", "--json", *arguments).json()
    witnessed = expected["checkpoint"]
    witnesses = ("--witness-id", "00" * 16, "--witness-id", witnessed["witness"])
    proof = api.ok("verify-receipt", *witnesses, *arguments).json()
    expected |= {
        "args": [each["text"] for each in expected["args"]],
        "successor_key_id": expected.get("successor_key_id", ""),
        "by_rollup": expected["mode"] != "inline",
        "time_s": datetime.fromisoformat(expected["time"]).timestamp(),
        "witness": witnessed["witness"],
        "witness_msp_id": witnessed["msp_id"],
        "checkpoint_height": witnessed["height"],
        "checkpoint_time_s": datetime.fromisoformat(witnessed["time"]).timestamp(),
    }
    assert (proof.pop("level"), expected["level"]) == (1, "requests")
    del proof["status"], proof["trust_hash"], proof["results"]
    assert proof == {name: expected[name] for name in proof}


def test_a_later_checkpoint_shows_a_revocation(api, selvage, tmp_path):
    case, alice = AuditCase(selvage, tmp_path), Member()

    def run(command, *args):
        return selvage.ok(*command.split(), "--trust", "trust.yaml", *args, cwd=tmp_path)

    selvage.ok("root", "create", "--out", tmp_path / "root.key")
    root = {"msp_id": "Auditor", "public_key": (tmp_path / "root.pub").read_text()}
    case.trust["roots"].append(root)
    (key,) = case.enrol(alice)
    case.add(alice.call(key=key))
    ledger = case.save()[-1]
    run("witness create", "--authority", "root.key", "--out", "witness.key")
    run("checkpoint", "--witness", "witness.key", "--out", "early", ledger)
    tx_id = tx_id_of(case.blocks[-1].envelopes[0])
    run("prove", "--checkpoint", "early", "--out", "receipt", tx_id, ledger)
    case.revoke(key, 1)
    run("checkpoint", "--witness", "witness.key", "--out", "late", case.save()[-1])

    check = ("verify-receipt", "--trust", "trust.yaml", "--checkpoint", "early")
    assert api.ok(*check, "receipt", cwd=tmp_path).json()["tx_id"] == tx_id
    later = (*check, "--checkpoint", "late", "receipt")
    said = selvage(*later, "--json", cwd=tmp_path).json()["error"]["message"]
    assert "revo" in said
    assert failure(
        api(*later, cwd=tmp_path)
    ) == "verification_failed: checkpoint 2" + said.removeprefix("late")


@pytest.mark.parametrize(
    ("words", "start"),
    [
        (
            ("verify-receipt", *TRUST, "--witness-id", "00" * 16, RECEIPT),
            "verification_failed: the receipt's witness is key ",
        ),
        (
            ("verify-receipt", *TRUST, "--witness-id", "00" * 32, RECEIPT),
            "usage: witness id 1 is 32 bytes",
        ),
        (
            ("verify-receipt", "--trust", RECORDED / "trust.yaml", RECEIPT),
            "verification_failed: the receipt: ",
        ),
        (("verify-receipt", *TRUST, CHECKPOINT[1]), "malformed: the receipt: "),
        (("verify-receipt", *TRUST, os.devnull), "malformed: the receipt: "),
        (
            ("verify-receipt", *TRUST, *CHECKPOINT, "--checkpoint", RECEIPT, RECEIPT),
            "malformed: checkpoint 2: ",
        ),
        (("verify-receipt", RECEIPT), "usage: a receipt needs a trust file"),
        (("audit", "--trust", RECEIPT, LEDGER), "malformed: the trust file: "),
        (("audit", "--trust", os.devnull, LEDGER), "malformed: the trust file: "),
        (("audit", *CHECKPOINT, LEDGER), "usage: a checkpoint needs a trust file"),
        (("audit", *TRUST, *CHECKPOINT * 1025, LEDGER), "usage: more than 1024 checkpoints"),
        (("audit", "--threads", 257, LEDGER), "usage: more than 256 threads"),
        (("audit", *TRUST, RECEIPTS / "absent"), "not_found: "),
        (("audit", *TRUST), "usage: name the blocks to audit"),
        (("audit-blocks", *TRUST), "usage: no block was given"),
        (("audit-blocks", *TRUST, os.devnull), "malformed: in place of block 0: "),
    ],
)
def test_bad_input_gets_an_error_that_names_it(api, words, start):
    assert failure(api(*words)).startswith(start)


def test_a_trust_file_has_the_commands_limit(api, tmp_path):
    (tmp_path / "trust").write_bytes(TRUST[1].read_bytes() + b"\n" * (4 << 20))
    refused = api("audit", "--trust", tmp_path / "trust", LEDGER)
    assert failure(refused).endswith("bytes; the limit is 4194304")


def test_the_example_checks_a_receipt_and_a_ledger(selvage, tmp_path):
    verify = compile_against_library(ROOT / "examples/c/verify.c", tmp_path / "verify")
    tx_id = selvage.ok("verify-receipt", "--json", *TRUST, RECEIPT).json()["tx_id"]
    assert verify.ok(TRUST[1], "receipt", RECEIPT).stdout.startswith(f"transaction: {tx_id}\n")

    audit = verify(RECORDED / "trust.yaml", "ledger", RECORDED / "ledger")
    assert (audit.returncode, audit.stderr) == (
        1,
        "verification_failed: the audit has 2 findings\n",
    )
    assert ", missing_seal: " in audit.stdout
    assert audit.stdout.splitlines()[-1].startswith("result: NOT OK: 2 findings")
