"""Checkpoints and receipts, over the ledger that Fabric wrote in tests/recorded.

A forger who can sign as the orderer gets a made-up ledger, since the recorded one's keys are gone.
"""

import hashlib
import json
import shutil

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from support.block_files import VALIDATION_CODES, Call, read_blocks, write_mended
from support.made_up_ledger import MadeUpLedger, Member
from support.paths import RECORDED
from support.verifier import merkle
from support.wire import field, one

BLOCK_FILE = RECORDED / "ledger/blockfile_000000"
BLOCKS = tuple(read_blocks(BLOCK_FILE))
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
    signed = ("--witness", "a.key", "--out", "whole", BLOCK_FILE)
    selvage.ok("checkpoint", "--trust", "trust.yaml", *signed, cwd=folder)
    return folder


@pytest.fixture
def run(selvage, witnesses, tmp_path):
    """Runs a command with --trust and --json, in a folder that has the checkpoint `whole`."""
    shutil.copytree(witnesses, tmp_path, dirs_exist_ok=True)

    def run(command, *args):
        return selvage(*command.split(), "--trust", "trust.yaml", "--json", *args, cwd=tmp_path)

    return run


@pytest.fixture
def made_up(run, tmp_path):
    """Takes the recorded ledger's place in the folder: its trust file, `a.key` and `whole`."""
    ledger = MadeUpLedger(tmp_path)
    ledger.trust["roots"].append(yaml.safe_load((tmp_path / "trust.yaml").read_text())["roots"][-2])
    (key,) = ledger.enrol(Member())
    ledger.add(Member().call(args=["linen"], key=key))
    ledger.revoke(key, 4)
    ledger.add(Member().call("other"))
    path = ledger.save()[-1]
    for stale in (*tmp_path.glob("a.key*"), tmp_path / "a.pub", tmp_path / "whole"):
        stale.unlink(missing_ok=True)
    assert run("witness create", "--authority", "a-root.key", "--out", "a.key").returncode == 0
    assert run("checkpoint", "--witness", "a.key", "--out", "whole", path).returncode == 0
    return ledger


def kinds(result):
    """Those of an audit's findings that the recorded ledger does not have anyway."""
    return sorted(
        {item["kind"] for item in result.json()["findings"]} - {"missing_seal", "revoked_key"}
    )


def message(result):
    return result.returncode, result.json()["error"]["message"]


def test_a_stream_at_out_is_refused_and_not_waited_for(run):
    result = run("checkpoint", "--witness", "a.key", "--out", "/dev/stdout", BLOCK_FILE)
    refusal = "cannot keep a checkpoint in /dev/stdout: it is not a regular file"
    assert message(result) == (3, refusal)


@pytest.mark.parametrize(
    ("command", "out", "cause"),
    [
        ("checkpoint --witness a.key", "absent/new", "No such file or directory"),
        (f"prove --checkpoint whole {SEALED}", "absent/new", "No such file or directory"),
        (f"prove --checkpoint whole {SEALED}", "a.key", "File exists"),
    ],
)
def test_hears_that_it_cannot_write_before_it_reads_the_ledger(run, command, out, cause):
    result = run(*command.split(), "--out", out, "no-ledger")
    assert message(result) == (3, f"cannot create {out}: {cause}")


def test_the_root_is_the_one_that_the_manual_defines(run, tmp_path):
    leaves = [
        hashlib.sha384(envelope).digest()
        + block.number.to_bytes(8, "big")
        + (2 * index + (block.metadata[VALIDATION_CODES][index] == 0)).to_bytes(8, "big")
        for block in read_blocks(BLOCK_FILE)
        for index, envelope in enumerate(block.envelopes)
    ]
    content = (tmp_path / "whole").read_bytes().removeprefix(b"selvage checkpoint\n")
    assert (one(content, 2, 3, 7), one(content, 2, 3, 8)) == (len(leaves), merkle.root(leaves))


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
    blocks[-1].envelopes[0] = blocks[-1].envelopes[0].replace(b"Create", b"Delete")


def flip(blocks):
    blocks[-3].metadata[VALIDATION_CODES] = MVCC_CONFLICT


def drop_revocation(blocks):
    blocks[-2].envelopes, blocks[-2].metadata[VALIDATION_CODES] = [], b""


@pytest.mark.parametrize(
    ("forge", "expected"),
    [
        (rewrite, ["rewritten_history"]),
        (flip, ["altered_history"]),
        (drop_revocation, ["dropped_revocation", "rewritten_history"]),
        (list.pop, ["truncated_history"]),
    ],
)
def test_finds_what_the_hash_chain_cannot(run, made_up, tmp_path, forge, expected):
    blocks = made_up.blocks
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


def test_calls_a_late_start_partial_and_not_tampering(run, tmp_path):
    late = tmp_path / "late"
    late.write_bytes(BLOCK_FILE.read_bytes()[sum(block.size for block in BLOCKS[:-1]) :])
    result = run("audit", "--checkpoint", "whole", late)
    assert (result.returncode, result.json()["findings"]) == (3, [])
    assert result.json()["checkpoints"][0]["holds"] is False
    assert message(run("checkpoint", "--witness", "a.key", "--out", "new", late))[0] == 3


def test_signs_a_torn_copy_as_far_as_it_is_whole(run, tmp_path):
    (tmp_path / "torn").write_bytes(BLOCK_FILE.read_bytes()[:-100])
    made = run("checkpoint", "--witness", "a.key", "--out", "new", "torn").json()["checkpoint"]
    assert made["height"] == len(BLOCKS) - 1
    assert run("audit", "--checkpoint", "new", BLOCK_FILE).json()["checkpoints"][0]["holds"]
    assert kinds(run("audit", "--checkpoint", "whole", "torn")) == ["truncated_history"]


def test_peers_may_differ_on_why_a_transaction_is_invalid(run, tmp_path):
    roots = set()
    for name, code in [("conflict", MVCC_CONFLICT), ("phantom", b"\x0c")]:
        blocks = list(read_blocks(BLOCK_FILE))
        blocks[-1].metadata[VALIDATION_CODES] = code
        ledger = write_mended(blocks, tmp_path / "ledger")
        made = run("checkpoint", "--witness", "a.key", "--out", name, ledger).json()
        roots.add(made["checkpoint"]["root"])
    assert len(roots) == 1


def test_names_the_one_of_several_checkpoints_that_disagrees(run, tmp_path):
    blocks = list(read_blocks(BLOCK_FILE))
    flip(blocks)
    run("checkpoint", "--witness", "b.key", "--out", "lie", write_mended(blocks, tmp_path / "x"))
    result = run("audit", "--checkpoint", "whole", "--checkpoint", "lie", BLOCK_FILE)
    verdicts = {item["msp_id"]: item["holds"] for item in result.json()["checkpoints"]}
    assert verdicts == {"Auditor-a": True, "Auditor-b": False}
    assert kinds(result) == ["altered_history"]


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
    function, _, owner, _ = proven["args"]
    assert (function, owner) == ({"size": 11, "text": "CreateAsset"}, {"size": 5, "text": "buyer"})
    assert proven["msp_id"] == "Org1MSP"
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


def test_a_receipt_carries_the_roll_up_of_its_seal(run, tmp_path):
    recorded = RECORDED / "rollups"
    commits = json.loads((recorded / "commits.json").read_text())
    trust = yaml.safe_load((recorded / "trust.yaml").read_text())
    trust["roots"] += yaml.safe_load((tmp_path / "trust.yaml").read_text())["roots"][-1:]
    (tmp_path / "trust.yaml").write_text(yaml.safe_dump(trust))
    run("witness create", "--authority", "b-root.key", "--out", "w.key")

    blocks = list(read_blocks(recorded / "ledger/blockfile_000000"))
    ledger = write_mended(blocks, tmp_path / "ledger")
    run("checkpoint", "--witness", "w.key", "--out", "rolled", ledger)

    prove = ("prove", "--checkpoint", "rolled", "--out", "receipt")
    code, text = message(run(*prove, commits["pending"]["tx_id"], ledger))
    assert (code, "its roll-up is missing" in text) == (1, True)
    run(*prove, commits["third"]["tx_id"], ledger)
    proven = run("verify-receipt", "receipt").json()
    assert (proven["tx_id"], proven["mode"]) == (commits["third"]["tx_id"], "rollup")
    assert (tmp_path / "receipt").stat().st_size - len(blocks[proven["block"]].envelopes[0]) < 40000


def test_a_receipt_carries_a_roll_up_that_landed_before_its_seal(run, made_up):
    member = Member()
    (key,) = made_up.enrol(member)
    envelope, rollup = made_up.rolled_up_call(member, key)
    made_up.put([rollup])
    made_up.add(envelope)
    ledger, tx_id = made_up.save()[-1], Call(envelope).tx_id
    run("checkpoint", "--witness", "a.key", "--out", "whole", ledger)
    run("prove", "--checkpoint", "whole", "--out", "receipt", tx_id, ledger)
    proven = run("verify-receipt", "receipt").json()
    assert (proven["tx_id"], proven["mode"]) == (tx_id, "rollup")


def test_believes_only_the_witnesses_that_are_named(run):
    made = run("prove", "--checkpoint", "whole", "--out", "receipt", SEALED, BLOCK_FILE).json()
    own, other = (
        f"--witness-id={id_}" for id_ in (made["checkpoint"]["witness"].upper(), "ab" * 16)
    )
    assert run("verify-receipt", other, own, "receipt").json() == made
    code, text = message(run("verify-receipt", other, "receipt"))
    assert (code, "which --witness-id does not name" in text) == (1, True)
    code, text = message(run("verify-receipt", own, "--witness-id=abcd", "receipt"))
    assert (code, "not a key id" in text) == (2, True)


@pytest.mark.parametrize(("blocks_after", "code"), [(1, 0), (0, 1)])
def test_a_witness_cannot_speak_of_blocks_after_its_last(run, tmp_path, blocks_after, code):
    """It is judged at that block, so it could claim one from before its root was replaced."""
    run("prove", "--checkpoint", "whole", "--out", "receipt", SEALED, BLOCK_FILE)
    content = (tmp_path / "receipt").read_bytes()
    record = one(content.removeprefix(b"selvage receipt\n"), 2)
    claim = {n: one(record, 3, n) for n in range(1, 13)}
    claim[4] = COMMITS["sealed"]["block"] + blocks_after
    body = b"".join(field(*item) for item in claim.items())
    witness = load_pem_private_key((tmp_path / "a.key").read_bytes(), None)
    signed = field(3, body) + field(4, witness.sign(body, b"selvage checkpoint v1"))
    lie = field(2, field(1, 1) + field(2, 65) + signed)
    (tmp_path / "lie").write_bytes(content.replace(field(2, record), lie))
    result = run("verify-receipt", "lie")
    assert (result.returncode, "does not cover block" in result.stdout) == (code, code == 1)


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
        (tmp_path / "changed").write_bytes(content)
        assert check(), name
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


def test_stripping_codes_does_not_hide_a_rewritten_block(run, made_up, tmp_path):
    blocks = made_up.blocks
    rewrite(blocks)
    blocks[-1].metadata[VALIDATION_CODES] = b""
    result = run("audit", "--checkpoint", "whole", write_mended(blocks, tmp_path / "forged"))
    assert (result.returncode, kinds(result)) == (1, ["rewritten_history"])


def test_does_not_sign_a_moved_boundary(run, tmp_path):
    blocks = list(read_blocks(BLOCK_FILE))
    (envelope,) = blocks[-1].envelopes
    blocks[-1].envelopes = [envelope[:100], envelope[100:]]
    blocks[-1].metadata[VALIDATION_CODES] = MVCC_CONFLICT * 2
    forged = write_mended(blocks, tmp_path / "forged")
    code, text = message(run("checkpoint", "--witness", "a.key", "--out", "new", forged))
    assert (code, "(malformed_envelope)" in text) == (1, True)


def test_signs_an_envelope_that_only_fabric_can_read(run, made_up, tmp_path):
    """Any member can append an unknown field, such as this empty group."""
    blocks = made_up.blocks
    blocks[-1].envelopes[0] += b"\x1b\x1c"
    odd = write_mended(blocks, tmp_path / "odd")
    assert "odd_transaction" in {each["kind"] for each in run("audit", odd).json()["notices"]}
    assert run("checkpoint", "--witness", "a.key", "--out", "new", odd).returncode == 0


def test_lists_a_revocation_once_however_often_it_is_posted(run, made_up, selvage, tmp_path):
    blocks = made_up.blocks
    posted = blocks[-2]
    blocks[-1].envelopes += posted.envelopes * 3
    blocks[-1].metadata[VALIDATION_CODES] += MVCC_CONFLICT * 3
    run("checkpoint", "--witness", "a.key", "--out", "new", write_mended(blocks, tmp_path / "more"))
    (listed,) = selvage.ok("inspect", "--json", tmp_path / "new").json()["checkpoint"][
        "revocations"
    ]
    assert listed["block"] == posted.number
