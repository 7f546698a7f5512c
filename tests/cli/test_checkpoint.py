"""Checkpoints and receipts, over the ledger that Fabric wrote in tests/recorded."""

import base64
import hashlib
import json
import shutil

import pytest
import yaml

from support.block_files import VALIDATION_CODES, read_blocks, write_mended
from support.paths import RECORDED
from support.wire import one

BLOCK_FILE = RECORDED / "ledger/blockfile_000000"
COMMITS = json.loads((RECORDED / "commits.json").read_text())
SEALED = COMMITS["sealed"]["tx_id"]
MVCC_CONFLICT = b"\x0b"


@pytest.fixture(scope="module")
def witnesses(selvage, tmp_path_factory):
    """A folder with the recorded trust file, plus a root and a witness for two auditors."""
    folder = tmp_path_factory.mktemp("witnesses")
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text())
    for name in "ab":
        selvage.ok("root", "create", "--out", folder / f"{name}-root.key")
        public_key = (folder / f"{name}-root.pub").read_text()
        trust["roots"].append({"msp_id": f"Auditor-{name}", "public_key": public_key})
        (folder / "trust.yaml").write_text(yaml.safe_dump(trust))
        options = ("--trust", "trust.yaml", "--authority", f"{name}-root.key")
        selvage.ok("witness", "create", *options, "--out", f"{name}.key", cwd=folder)
    return folder


@pytest.fixture
def run(selvage, witnesses, tmp_path):
    """Runs a command with --trust and --json, in a folder that has the checkpoint `whole`."""
    shutil.copytree(witnesses, tmp_path, dirs_exist_ok=True)

    def run(command, *args):
        return selvage(*command.split(), "--trust", "trust.yaml", "--json", *args, cwd=tmp_path)

    assert run("checkpoint", "--witness", "a.key", "--out", "whole", BLOCK_FILE).returncode == 0
    return run


def kinds(result):
    """Those of an audit's findings that the recorded ledger does not have anyway."""
    return sorted(
        {item["kind"] for item in result.json()["findings"]} - {"missing_seal", "revoked_key"}
    )


def message(result):
    return result.returncode, result.json()["error"]["message"]


def merkle_root(leaves):
    if len(leaves) == 1:
        return hashlib.sha384(b"\0" + leaves[0]).digest()
    split = 1 << (len(leaves) - 1).bit_length() - 1
    return hashlib.sha384(
        b"\1" + merkle_root(leaves[:split]) + merkle_root(leaves[split:])
    ).digest()


def test_the_root_is_the_one_that_the_manual_defines(run, tmp_path):
    leaves = [
        hashlib.sha384(envelope).digest()
        + block.number.to_bytes(8, "big")
        + (2 * index + (block.metadata[VALIDATION_CODES][index] == 0)).to_bytes(8, "big")
        for block in read_blocks(BLOCK_FILE)
        for index, envelope in enumerate(block.envelopes)
    ]
    content = (tmp_path / "whole").read_bytes().removeprefix(b"selvage checkpoint\n")
    assert (one(content, 2, 3, 7), one(content, 2, 3, 8)) == (len(leaves), merkle_root(leaves))


def test_two_organisations_agree_with_the_ledger_and_each_other(run):
    run("checkpoint", "--witness", "b.key", "--out", "other", BLOCK_FILE)
    result = run("audit", "--checkpoint", "whole", "--checkpoint", "other", BLOCK_FILE)
    second, first = result.json()["checkpoints"]
    assert (kinds(result), first["holds"], second["holds"]) == ([], True, True)
    assert (first["msp_id"], second["msp_id"], first["root"]) == (
        "Auditor-a",
        "Auditor-b",
        second["root"],
    )


def rewrite(blocks):
    envelopes = blocks[COMMITS["unsealed"]["block"]].envelopes
    envelopes[0] = envelopes[0].replace(b"linen", b"nylon")


def flip(blocks):
    blocks[COMMITS["unsealed"]["block"]].metadata[VALIDATION_CODES] = MVCC_CONFLICT


def drop_revocation(blocks):
    block = blocks[COMMITS["revocation"]["block"]]
    block.envelopes, block.metadata[VALIDATION_CODES] = [], b""


@pytest.mark.parametrize(
    ("forge", "expected"),
    [
        (rewrite, ["rewritten_history"]),
        (flip, ["altered_history"]),
        (drop_revocation, ["dropped_revocation", "rewritten_history"]),
        (list.pop, ["truncated_history"]),
    ],
)
def test_finds_what_the_hash_chain_cannot(run, tmp_path, forge, expected):
    blocks = list(read_blocks(BLOCK_FILE))
    forge(blocks)
    forged = write_mended(blocks, tmp_path / "blockfile_000000")
    assert kinds(run("audit", forged)) == []
    result = run("audit", "--checkpoint", "whole", forged)
    assert (result.returncode, kinds(result)) == (1, expected)

    before = (tmp_path / "whole").read_bytes()
    code, text = message(run("checkpoint", "--witness", "a.key", "--out", "whole", forged))
    assert (code, "the history is not sound" in text) == (1, True)
    assert (tmp_path / "whole").read_bytes() == before


def test_extends_a_checkpoint_and_narrows_a_change_down_with_it(run, tmp_path):
    blocks = list(read_blocks(BLOCK_FILE))
    height = COMMITS["unsealed"]["block"]
    run(
        "checkpoint",
        "--witness",
        "a.key",
        "--out",
        "early",
        write_mended(blocks[:height], tmp_path / "start"),
    )
    flip(blocks)
    forged = write_mended(blocks, tmp_path / "forged")
    report = run("audit", "--checkpoint", "whole", "--checkpoint", "early", forged).json()
    assert [item["holds"] for item in report["checkpoints"]] == [True, False]
    assert f"blocks {height} to {len(blocks) - 1}" in report["findings"][-1]["message"]

    made = run("checkpoint", "--witness", "a.key", "--out", "early", BLOCK_FILE).json()
    assert (made["extends"], made["checkpoint"]["height"]) == (1, len(blocks))


def test_signs_neither_a_broken_chain_nor_an_orderers_copy(run, tmp_path):
    (tmp_path / "broken").write_bytes(BLOCK_FILE.read_bytes().replace(b"linen", b"nylon", 1))
    code, text = message(run("checkpoint", "--witness", "a.key", "--out", "new", "broken"))
    assert (code, "bad_data_hash" in text) == (1, True)

    blocks = list(read_blocks(BLOCK_FILE))
    blocks[-1].metadata[VALIDATION_CODES] = b""
    stripped = write_mended(blocks, tmp_path / "stripped")
    code, text = message(run("checkpoint", "--witness", "a.key", "--out", "new", stripped))
    assert (code, "codes are missing" in text) == (3, True)
    assert (
        run("audit", "--checkpoint", "whole", stripped).json()["checkpoints"][0]["holds"] is False
    )
    assert not (tmp_path / "new").exists()


def test_trusts_no_checkpoint_whose_witness_does_not_chain_to_a_root(selvage, run, tmp_path):
    options = ("--json", "--trust", RECORDED / "trust.yaml", "--checkpoint", tmp_path / "whole")
    assert kinds(selvage("audit", *options, BLOCK_FILE)) == ["untrusted_checkpoint"]

    shutil.copy(tmp_path / "b.key.enrolment", tmp_path / "a.key.enrolment")
    code, text = message(run("checkpoint", "--witness", "a.key", "--out", "new", BLOCK_FILE))
    assert (code, "would not be trusted" in text) == (1, True)


def test_overwrites_nothing_but_a_checkpoint(run, tmp_path):
    code, text = message(run("checkpoint", "--witness", "a.key", "--out", "trust.yaml", BLOCK_FILE))
    assert (code, text) == (3, "trust.yaml: it is not a checkpoint")


def test_a_receipt_proves_a_transaction_with_the_trust_file_alone(run, tmp_path):
    run("prove", "--checkpoint", "whole", "--out", "receipt", SEALED.upper(), BLOCK_FILE)
    proven = run("verify-receipt", "receipt").json()
    assert (proven["ok"], proven["tx_id"], proven["block"]) == (
        True,
        SEALED,
        COMMITS["sealed"]["block"],
    )
    function, _, owner, _ = map(base64.b64decode, proven["args"])
    assert (function, owner, proven["msp_id"]) == (b"CreateAsset", b"buyer", "Org1MSP")
    (envelope,) = list(read_blocks(BLOCK_FILE))[proven["block"]].envelopes
    assert (tmp_path / "receipt").stat().st_size - len(envelope) < 40000


@pytest.mark.parametrize(
    ("tx_id", "code", "cause"),
    [
        (COMMITS["revoked"]["tx_id"], 1, "is revoked in block"),
        (COMMITS["unsealed"]["tx_id"], 1, "without a seal"),
        (COMMITS["revocation"]["tx_id"], 1, "no post-quantum seal"),
        ("00" * 32, 3, "no valid transaction in blocks 0 to"),
        ("abc", 2, "not a transaction id"),
    ],
)
def test_writes_no_receipt_that_would_not_hold(run, tmp_path, tx_id, code, cause):
    found, text = message(
        run("prove", "--checkpoint", "whole", "--out", "receipt", tx_id, BLOCK_FILE)
    )
    assert (found, cause in text) == (code, True), text
    assert not (tmp_path / "receipt").exists()


@pytest.mark.parametrize("rollup_first", [False, True])
def test_a_receipt_carries_the_roll_up_of_its_seal(run, tmp_path, rollup_first):
    recorded = RECORDED / "rollups"
    commits = json.loads((recorded / "commits.json").read_text())
    trust = yaml.safe_load((recorded / "trust.yaml").read_text())
    trust["roots"] += yaml.safe_load((tmp_path / "trust.yaml").read_text())["roots"][-1:]
    (tmp_path / "trust.yaml").write_text(yaml.safe_dump(trust))
    run("witness create", "--authority", "b-root.key", "--out", "w.key")

    blocks = list(read_blocks(recorded / "ledger/blockfile_000000"))
    seal, rollup = blocks[commits["third"]["block"] :][:2]
    assert b"selvage-registry" in rollup.envelopes[0]
    if rollup_first:
        seal.envelopes, rollup.envelopes = rollup.envelopes, seal.envelopes
    ledger = write_mended(blocks, tmp_path / "ledger")
    run("checkpoint", "--witness", "w.key", "--out", "rolled", ledger)

    prove = ("prove", "--checkpoint", "rolled", "--out", "receipt")
    code, text = message(run(*prove, commits["pending"]["tx_id"], ledger))
    assert (code, "its roll-up is missing" in text) == (1, True)
    run(*prove, commits["third"]["tx_id"], ledger)
    proven = run("verify-receipt", "receipt").json()
    assert (proven["tx_id"], proven["mode"]) == (commits["third"]["tx_id"], "rollup")
    assert (tmp_path / "receipt").stat().st_size - len(blocks[proven["block"]].envelopes[0]) < 40000


def test_a_changed_receipt_or_checkpoint_never_holds(run, tmp_path):
    run("prove", "--checkpoint", "whole", "--out", "receipt", SEALED, BLOCK_FILE)
    for name, check in [
        ("receipt", lambda: run("verify-receipt", "changed").returncode == 0),
        (
            "whole",
            lambda: '"holds": true' in run("audit", "--checkpoint", "changed", BLOCK_FILE).stdout,
        ),
    ]:
        content = (tmp_path / name).read_bytes()
        for at in [*range(0, len(content), len(content) // 25), len(content) - 3]:
            (tmp_path / "changed").write_bytes(
                content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
            )
            assert not check(), (name, at)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: content.replace(b"\n\x08\x01", b"\n\x08\x02", 1), "of version 2"),
        (lambda content: content.replace(b"\n", b"\r\n"), "line endings"),
        (lambda content: content[:-500], "cut short"),
    ],
)
def test_says_why_it_cannot_read_a_checkpoint(run, tmp_path, change, cause):
    (tmp_path / "changed").write_bytes(change((tmp_path / "whole").read_bytes()))
    code, text = message(run("audit", "--checkpoint", "changed", BLOCK_FILE))
    assert (code, cause in text) == (3, True), text
