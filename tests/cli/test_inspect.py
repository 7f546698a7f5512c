"""`selvage inspect` on ledgers that Fabric wrote, and on the files that Selvage writes."""

import base64
import hashlib
import json
import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.block_files import Block, read_blocks, write_mended
from support.paths import OPTIMISED, RECORDED
from support.program import Program
from support.proposal import Proposal
from support.wire import field, one

SAMPLE = RECORDED / "receipts"
BLOCK_FILE = SAMPLE / "ledger/blockfile_000000"
COMMITS = json.loads((SAMPLE / "commits.json").read_text())
BLOCKS = list(read_blocks(BLOCK_FILE))
SEALED = BLOCKS[COMMITS["inline"]["block"]].envelopes[0]
USER = SimpleNamespace(creator=one(SEALED, 1, 1, 2, 1), channel="mychannel")
ENROLMENT = BLOCKS[COMMITS["inline"]["block"] - 1].valid_calls[0].records[0]
REVOCATION = BLOCKS[-1].valid_calls[0].records[0]


@pytest.fixture
def inspect(selvage):
    """Gives what the JSON describes, having checked that it is of that kind."""

    def described(kind, *words):
        result = selvage.ok("inspect", "--json", *words).json()
        assert (result["ok"], result["verified"], result["kind"]) == (True, False, kind)
        return result[kind]

    return described


@pytest.fixture
def saved(tmp_path):
    def save(content, name="saved"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return path

    return save


def bytes_of(value):
    content = value["text"].encode() if "text" in value else bytes.fromhex(value["hex"])
    assert len(content) == value["size"]
    return content


def lines_of(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def envelope_of(proposal, results=b""):
    endorsed = field(1, field(2, field(1, results)))
    payload = field(1, field(1, proposal.input)) + field(2, endorsed)
    action = field(1, one(proposal.header, 2)) + field(2, payload)
    return field(1, field(1, proposal.header) + field(2, field(1, action))) + field(2, "signature")


def ledger_of(path, *envelopes):
    return write_mended([Block(0, 0, list(envelopes), [b"", b"", bytes(len(envelopes))])], path)


def part_of_file(first, end=None):
    start = sum(block.size for block in BLOCKS[:first])
    return BLOCK_FILE.read_bytes()[start:][: sum(block.size for block in BLOCKS[first:end])]


def as_fabric_counts_it(transaction):
    """In the terms of expected.json, which Fabric's own Go code computed."""
    facts = {key: transaction[key] for key in ("tx_id", "type", "validation", "validation_code")}
    facts["envelope_bytes"] = transaction["size"]
    facts["creator_msp"] = (transaction["creator"] or {}).get("msp_id", "")
    if transaction["type"] == "CONFIG":
        return facts
    args = [bytes_of(arg) for arg in transaction["args"]]
    event = {"event": transaction["event"]["name"]} if transaction["event"] else {}
    namespaces = [
        {
            "namespace": space["name"],
            "reads": len(space["reads"]),
            "range_queries": len(space["range_queries"]),
            "writes_incl_deletes": len(space["writes"]),
            "deletes": sum(write["delete"] for write in space["writes"]),
            "private_hashed_writes": sum(len(each["writes"]) for each in space["collections"]),
        }
        for space in transaction["namespaces"]
    ]
    return {
        **facts,
        **event,
        "chaincode": transaction["chaincode"],
        "function": args[0].decode(),
        "arg_lengths": list(map(len, args)),
        "last_arg_sha256": hashlib.sha256(args[-1]).hexdigest(),
        "endorsements": len(transaction["endorsers"]),
        "rwset": namespaces,
    }


def test_agrees_with_fabrics_own_reading_of_a_ledger(inspect, outside_data):
    folder = outside_data("ledgers/trade")
    expected = json.loads((folder / "expected.json").read_text())["blocks"]
    assert [(b["hash"], b["invalid_count"]) for b in inspect("blocks", folder)] == [
        (b["header_hash"], sum(t["validation_code"] != 0 for t in b["transactions"]))
        for b in expected
    ]
    for block in expected:
        shown = inspect("block", "--block", block["number"], folder)
        assert shown["data_hash"] == block["data_hash"]
        assert (shown["previous_hash"] or "") == block["previous_hash"]
        for ours, theirs in zip(shown["transactions"], block["transactions"], strict=True):
            not_shown = ("tx_id_matches_nonce_creator", "transient_entries")
            assert as_fabric_counts_it(ours) == {
                key: value for key, value in theirs.items() if key not in not_shown
            }


def test_a_fetched_block_is_shown_whole_and_an_orderers_has_no_codes(inspect, outside_data):
    block = inspect("block", outside_data("ledgers/trade/8-mixed-from-orderer.block"))
    assert (block["number"], block["invalid_count"]) == (8, None)
    assert {each["validation"] for each in block["transactions"]} == {"NOT_VALIDATED"}


def test_several_channels_need_a_choice(selvage, inspect, outside_data):
    paths = (outside_data("ledgers/sealed"), BLOCK_FILE)
    result = selvage("inspect", *paths)
    assert result.returncode == 2
    assert all(word in result.stderr for word in ("lab", "mychannel", "--channel"))
    assert selvage("inspect", "--channel", "other", *paths).returncode == 3
    blocks = inspect("blocks", "--channel", "lab", *paths)
    assert [block["number"] for block in blocks if block["sealed_count"]] == list(range(9, 16))


def test_lists_the_blocks_and_says_that_it_verifies_nothing(selvage):
    tip = selvage.ok("audit", "--json", BLOCK_FILE).json()["tip_hash"]
    lines = lines_of(selvage.ok("inspect", SAMPLE))
    assert lines[0].startswith("Nothing here is verified")
    rows = lines[lines.index("BLOCK TIME TXS INVALID SEALED CONFIG HASH") + 1 :]
    assert [int(row.split()[0]) for row in rows] == list(range(len(BLOCKS)))
    assert rows[-1].endswith(f" 1 0 0 - {tip}")


def test_a_block_has_a_line_for_each_transaction(selvage):
    commit = COMMITS["inline"]
    lines = lines_of(selvage.ok("inspect", "--block", commit["block"], BLOCK_FILE))
    assert lines[-1] == f"0 {commit['tx_id']} VALID inline request Org1MSP asset CreateAsset"


def test_a_seal_leads_to_its_enrolment_its_roll_up_and_its_revocation(inspect):
    inline, rolled = (
        inspect("transactions", "--tx", f" {COMMITS[mode]['tx_id'].upper()}\n", BLOCK_FILE)[0]
        for mode in ("inline", "rollup")
    )
    puts = inspect("transactions", "--block", 1, "--index", 0, BLOCK_FILE)
    assert (puts[0]["seal"], puts[0]["records"]) == (None, [])
    enrolment, rollup, revocation = (
        inspect("block", "--block", number, BLOCK_FILE)["transactions"][0]["records"][0]
        for number in (inline["block"] - 1, len(BLOCKS) - 2, len(BLOCKS) - 1)
    )
    assert inline["seal"]["key_id"] == enrolment["key_id"] == revocation["key_id"]
    assert inline["creator"]["cert_subject"] == enrolment["cert_subject"]
    assert bytes_of(inline["seal"]["signature"]) == one(SEALED, 1, 2, 1, 2, 1, 1, 1002)
    assert (rolled["seal"]["mode"], rolled["seal"]["signature"]) == ("rollup", None)
    assert (rollup["signer_id"], rollup["count"]) == (rolled["seal"]["key_id"], 2)
    assert rollup["digests"][0] == rolled["seal"]["digest"]
    assert revocation["from_block"] == COMMITS["revocation"]["block"]


def test_shows_every_copy_of_an_id_and_what_it_can_of_a_bad_envelope(selvage, inspect, tmp_path):
    proposal = Proposal.of(USER, "asset", ["put"])
    bad_seal = replace(proposal, input=proposal.input + field(1001, field(1, 9)))
    ledger = ledger_of(tmp_path / "ledger", SEALED, b"\xff", envelope_of(bad_seal), SEALED)
    copies = inspect("transactions", "--tx", COMMITS["inline"]["tx_id"], ledger)
    assert [copy["index"] for copy in copies] == [0, 3]
    _, junk, newer, _ = inspect("block", "--block", 0, ledger)["transactions"]
    assert "malformed Envelope" in junk["error"]
    assert "version 9" in newer["seal"]["error"]
    rows = lines_of(selvage.ok("inspect", "--block", 0, ledger))[-3:-1]
    assert rows[0].startswith("1 unreadable VALID")
    assert rows[1].endswith("VALID unreadable unreadable Org1MSP asset put")


def test_finds_records_in_the_registry_that_is_named(inspect, saved):
    future = field(1, 1) + field(2, 7) + field(3, "body") + field(4, "signature")
    path = saved(envelope_of(Proposal.of(USER, "shelf", ["put", REVOCATION, future, "junk"])))
    assert inspect("envelope", path)["records"] == []
    known, unknown, junk = inspect("envelope", "--registry", "shelf", path)["records"]
    assert (known["kind"], unknown["kind"], unknown["kind_number"]) == ("revocation", "unknown", 7)
    assert "malformed record" in junk["error"]


def test_text_from_a_ledger_stays_text(selvage, inspect, tmp_path):
    hostile = "\x1b[2J\r\nvalidation VALID\u202e\u009b"
    writes = field(3, field(1, f"\0{hostile}") + field(3, hostile))
    results = field(2, field(1, hostile) + field(2, writes))
    args = [hostile, b"\xff\0", "x" + "é" * 500, bytes(100)]
    ledger = ledger_of(tmp_path / "ledger", envelope_of(Proposal.of(USER, hostile, args), results))
    one_of_it = ("--block", 0, "--index", 0, ledger)
    escaped = r"\x1b[2J\x0d\x0avalidation VALID\xe2\x80\xae\xc2\x9b"
    for words in (("--block", 0, ledger), one_of_it, ("--full", *one_of_it)):
        text = selvage.ok("inspect", *words).stdout
        assert escaped in text
        assert text.replace("\n", "").isprintable()
    lines = lines_of(selvage.ok("inspect", *one_of_it))
    assert lines[lines.index("args") + 1 :][:4] == [
        f'- "{escaped}"',
        "- 0xff00",
        f'- "x{"é" * 99}"... (1001 bytes)',
        f"- 0x{'00' * 32}... (100 bytes)",
    ]
    assert f'- "{args[2]}"' in lines_of(selvage.ok("inspect", "--full", *one_of_it))
    assert selvage.ok("inspect", "--json", *one_of_it).stdout.isascii()
    (exact,) = inspect("transactions", *one_of_it)
    assert exact["args"][0]["text"] == hostile
    assert exact["namespaces"][0]["writes"][0]["key"] == f"\0{hostile}"


def test_shows_every_kind_of_read_and_write(inspect, saved):
    version = field(2, field(1, 2**64 - 1) + field(2, 3))
    policy = field(1, "k") + field(2, field(1, "VALIDATION_PARAMETER") + field(2, b"\0"))
    public = field(1, field(1, "k") + version) + field(2, field(1, "a") + field(2, "b"))
    purge = field(2, field(1, "k") + field(2, 1) + field(4, 1))
    private = field(1, "shared") + field(2, purge + field(3, policy))
    results = field(2, field(1, "asset") + field(2, public + field(4, policy)) + field(3, private))
    envelope = envelope_of(Proposal.of(USER, "asset", ["f"]), results)
    (space,) = inspect("envelope", saved(envelope))["namespaces"]
    entries = [{"name": "VALIDATION_PARAMETER", "value": {"size": 1, "hex": "00"}}]
    assert space == {
        "name": "asset",
        "reads": [{"key": "k", "version": {"block": str(2**64 - 1), "index": 3}}],
        "writes": [],
        "metadata_writes": [{"key": "k", "entries": entries}],
        "range_queries": [{"start_key": "a", "end_key": "b", "exhausted": False}],
        "collections": [
            {
                "name": "shared",
                "reads": [],
                "writes": [{"key_hash": "6b", "delete": True, "purge": True, "value_hash": None}],
                "metadata_writes": [{"key_hash": "6b", "entries": entries}],
            }
        ],
    }


def test_damage_is_named_after_the_blocks_before_it(selvage, saved):
    good = part_of_file(0, 3)
    path = saved(good + b"\xff" * 5 + part_of_file(3), "blockfile_000000")
    where = f"{path}, offset {len(good)}: "
    text, report = selvage("inspect", path), selvage("inspect", "--json", path).json()
    assert (text.returncode, lines_of(text)[-1].split()[0]) == (3, "2")
    assert where in text.stderr
    assert (report["ok"], len(report["blocks"])) == (False, 3)
    assert where in report["error"]["message"]
    assert where in selvage("inspect", "--block", 5, path).stderr
    assert selvage.ok("inspect", "--block", 2, path).stderr == ""


def test_copies_that_disagree_are_a_few_warnings_with_their_blocks(selvage, tmp_path):
    for name in "ab":
        blocks = [Block(0, n, [SEALED, name.encode()], [b"", b"", bytes(2)]) for n in range(13)]
        write_mended(blocks, tmp_path / name)
    *named, rest = selvage.ok("inspect", tmp_path / "a", tmp_path / "b").stderr.splitlines()
    assert [line.split(": ")[2] for line in named] == [f"block {n}" for n in range(10)]
    assert "and 3 more" in rest


def test_a_torn_tail_is_only_a_warning(selvage, saved):
    result = selvage.ok("inspect", "--json", saved(part_of_file(0)[:-9], "blockfile_000000"))
    assert len(result.json()["blocks"]) == len(BLOCKS) - 1
    assert "unfinished record" in result.stderr


def test_reads_only_the_files_that_can_hold_the_range(selvage, saved, tmp_path):
    saved(part_of_file(0, 4) + b"\xff" * 9, "blockfile_000000")
    saved(part_of_file(4, 8), "blockfile_000001")
    last = saved(part_of_file(8), "blockfile_000002")
    result = selvage.ok("inspect", "--json", "--from", 7, "--to", 9, tmp_path)
    assert ([block["number"] for block in result.json()["blocks"]], result.stderr) == (
        [7, 8, 9],
        "",
    )
    last.write_bytes(b"\xff" * 9)
    assert f"{last}, offset 0" in selvage("inspect", "--block", 9, tmp_path).stderr


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (("--block", 99), 3, "cannot find block 99 in these files"),
        (("--block", 1, "--index", 2), 3, "cannot find index 2 in block 1"),
        (("--tx", "0" * 64), 3, f"cannot find transaction {'0' * 64} in any block"),
        (("--tx", "abc"), 2, "not a transaction id"),
        (("--index", 0), 2, "--index needs --block"),
        (("--block", 1, "--to", 2), 2, "give --block, or --from and --to"),
        (("--from", 3, "--to", 2), 2, "--to"),
        ((SAMPLE / "checkpoint",), 3, "name any other file alone"),
    ],
)
def test_says_what_it_cannot_show(selvage, words, code, cause):
    result = selvage("inspect", *words, BLOCK_FILE)
    assert (result.returncode, result.stdout) == (code, "")
    assert cause in result.stderr


def test_a_checkpoint_and_a_receipt_read_as_their_verifier_reads_them(selvage, inspect):
    path = SAMPLE / "rollup.receipt"
    proven = selvage.ok("verify-receipt", "--json", "--trust", SAMPLE / "trust.yaml", path).json()
    receipt, checkpoint = inspect("receipt", path), inspect("checkpoint", SAMPLE / "checkpoint")
    assert checkpoint.items() >= receipt["checkpoint"].items() >= proven["checkpoint"].items()
    assert receipt["transaction"].items() >= COMMITS["rollup"].items()
    assert [record["kind"] for record in receipt["records"]] == ["enrolment", "enrolment", "rollup"]
    (revoked,) = checkpoint["revocations"]
    client = inspect("receipt", SAMPLE / "inline.receipt")["records"][-1]
    assert (client["key_id"], client["revoked_from"]) == (revoked["key_id"], revoked["from_block"])


def test_a_record_in_a_file(inspect, saved):
    record = inspect("record", saved(ENROLMENT))
    public_key = one(ENROLMENT, 3, 4)
    assert (record["role"], record["algorithm"], record["draft"]) == ("client", "ml-dsa-65", False)
    assert bytes_of(record["public_key"]) == public_key
    assert record["key_id"] == hashlib.sha384(public_key).hexdigest()[:32]
    assert record["hash"] == hashlib.sha384(ENROLMENT).hexdigest()


@pytest.mark.parametrize(("state", "encoding"), [("draft", "utf-16"), ("record", "utf-8-sig")])
def test_a_request_as_an_editor_saved_it(inspect, saved, state, encoding):
    draft = REVOCATION.removesuffix(field(4, one(REVOCATION, 4)))
    item = {
        "key": "shop",
        state: base64.b64encode(draft if state == "draft" else REVOCATION).decode(),
    }
    text = "\r\n" + json.dumps({"items": [item], "selvage_request": 1})
    request = inspect("request", saved(text.encode(encoding)))
    framed = len(draft).to_bytes(4, "big") + draft
    assert request["fingerprint"] == hashlib.sha384(framed).hexdigest()
    (record,) = request["records"]
    assert (record["kind"], record["key"]) == ("revocation", "shop")
    assert record["draft"] == (state == "draft")


def test_a_proposal_in_each_wrapping_keeps_its_transient_data_private(selvage, inspect, saved):
    proposal = Proposal.of(USER, "asset", ["f"], secret=b"price=7").sealed_with(
        mldsa.MLDSA65PrivateKey.generate()
    )
    unsigned = field(1, bytes(proposal))
    exported = field(1, proposal.tx_id) + field(2, unsigned)
    wrappings = {bytes(proposal): False, exported: False, unsigned + field(2, "signature"): True}
    for content, signed in wrappings.items():
        shown = inspect("proposal", saved(content))
        assert (shown["tx_id"], shown["signed_by_client"]) == (proposal.tx_id.decode(), signed)
        assert shown["transient"] == [{"key": "secret", "size": 7}]
        assert shown["seal"]["transient_mac"] == one(proposal.input, 1001, 4).hex()
        text = selvage.ok("inspect", "--full", saved(content)).stdout + json.dumps(shown)
        for private in ("price", b"price".hex(), one(proposal.tail, 3, 2).hex()):
            assert private not in text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "{} is empty"),
        (b"-----BEGIN PRIVATE KEY-----\nc2VjcmV0", "{} is of no kind that inspect knows"),
        (REVOCATION[:-1], "cannot read {} as a record: offset 87: "),
        (SEALED[:-1], f"as an envelope or a proposal: offset {len(field(1, one(SEALED, 1)))}: "),
        (b"selvage receipt\n\x08\x01\x12\x7f", "cannot read {} as a receipt: offset 18: "),
        (b"selvage checkpoint\r\n", "line endings"),
        (
            b'{"selvage_request": 1,\n"items": [',
            "{}: not a request: the JSON is malformed in line 2",
        ),
    ],
    ids=["empty", "key", "record", "envelope", "receipt", "checkpoint", "request"],
)
def test_says_why_it_cannot_read_a_file(selvage, saved, content, cause):
    path = saved(content)
    result = selvage("inspect", path)
    assert (result.returncode, result.stdout) == (3, "")
    assert cause.format(path) in result.stderr
    assert "c2VjcmV0" not in result.stderr


def test_describes_a_block_of_spoilt_envelopes(selvage, inspect, tmp_path):
    chance, spoilt = random.Random(1), []
    for _ in range(400):
        envelope = bytearray(chance.choice(BLOCKS[1:]).envelopes[0])
        # Tags and lengths are mostly small numbers, and a change elsewhere alters only a value.
        places = [at for at, byte in enumerate(envelope) if byte in (0x0A, 0x12, 0x1A)]
        envelope[chance.choice(places[:-1]) + chance.randrange(2)] = chance.randrange(256)
        spoilt.append(bytes(envelope))
    ledger = ledger_of(tmp_path / "ledger", *spoilt)
    described = inspect("block", "--block", 0, ledger)["transactions"]
    assert [each["size"] for each in described] == list(map(len, spoilt))
    assert sum('"error"' in json.dumps(each) for each in described) > 40
    assert lines_of(selvage.ok("inspect", "--block", 0, ledger))[-1].startswith("399 ")


def test_a_flood_of_items_is_refused_and_hides_no_other_transaction(selvage, inspect, saved):
    reads = field(2, field(1, "asset") + field(2, b"\x0a\x00" * 300_000))
    flood = envelope_of(Proposal.of(USER, "asset", ["Read"]), reads * 2)
    ledger = ledger_of(saved(b"", "blockfile_000000"), flood, SEALED)
    optimised = Program(OPTIMISED / "selvage")  # under the sanitizers, each takes seconds
    for result in (
        selvage("inspect", "--block", 0, ledger),
        optimised("inspect", "--block", 0, "--index", 0, ledger),
        optimised("inspect", saved(flood)),
    ):
        assert (result.returncode, result.stdout) == (3, "")
        assert "more than 500000 transactions, arguments, keys" in result.stderr
    (other,) = inspect("transactions", "--block", 0, "--index", 1, ledger)
    assert other["tx_id"] == COMMITS["inline"]["tx_id"]
