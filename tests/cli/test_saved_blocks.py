"""Blocks and transactions in each form that `peer chaincode query` and scripts leave them in."""

import base64
import json

import pytest

from support.block_files import linked, read_blocks
from support.paths import RECORDED
from support.wire import field

SAMPLE = RECORDED / "receipts"
COMMITS = json.loads((SAMPLE / "commits.json").read_text())
LEDGER = list(linked(read_blocks(SAMPLE / "ledger")))
SEALED = LEDGER[COMMITS["inline"]["block"]][0].envelopes[0]

FORMS = {
    "query": lambda data: data + b"\n",
    "crlf": lambda data: data + b"\r\n",
    "hex": lambda data: data.hex().encode() + b"\n",
    "0x": lambda data: b"0x" + data.hex().upper().encode(),
    "spaced": lambda data: data.hex(" ").encode(),
    "powershell": lambda data: (data.hex() + "\r\n").encode("utf-16"),
    "raw": lambda data: f"[{' '.join(map(str, data))}]\n".encode(),
    "base64": lambda data: base64.encodebytes(data + b"\n"),
    "jq": lambda data: b'\n"' + base64.b64encode(data) + b'"\n',
    "url": lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
}
DECODED = json.dumps({"data": {"data": [{"payload": {}}]}, "header": {"number": "0"}}, indent="\t")


def protobuf(block, previous, data_hash, metadata):
    header = (field(1, block.number) + field(2, previous) if previous else b"") + field(
        3, data_hash
    )
    lists = [b"".join(field(1, item) for item in items) for items in (block.envelopes, metadata)]
    return field(1, header) + field(2, lists[0]) + field(3, lists[1])


BLOCKS = [protobuf(*parts) for parts in LEDGER]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="saved"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def test_a_folder_of_mixed_forms_is_audited_as_the_peers_file_is(selvage, saved, tmp_path):
    forms = list(FORMS.values())
    for number, block in enumerate(BLOCKS):
        saved(forms[number % len(forms)](block), f"{number}.txt")
    saved(DECODED.encode(), "0.json")
    saved(FORMS["hex"](SEALED), "transaction.hex")
    audit = ("audit", "--trust", SAMPLE / "trust.yaml")
    verdicts = [selvage.ok(*audit, path).stdout for path in (tmp_path, SAMPLE / "ledger")]
    assert verdicts[0].splitlines()[-1] == verdicts[1].splitlines()[-1]


@pytest.mark.parametrize("form", FORMS)
def test_a_block_and_a_transaction_read_as_their_bytes_do(selvage, saved, form):
    for kind, content in ("block", BLOCKS[0]), ("block", BLOCKS[2]), ("envelope", SEALED):
        shown = selvage.ok("inspect", "--json", saved(FORMS[form](content))).json()
        assert shown["kind"] == kind
        assert shown == selvage.ok("inspect", "--json", saved(content)).json()


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_a_newline_that_belongs_to_the_block_stays(selvage, saved, ending):
    block, previous, data_hash, _ = LEDGER[COMMITS["inline"]["block"]]
    content = protobuf(block, previous, data_hash, [b"", b"", b"\n" * len(block.envelopes)])
    shown = selvage.ok("inspect", "--json", saved(content + ending)).json()["block"]
    assert shown["transactions"][-1]["validation"] == "ENDORSEMENT_POLICY_FAILURE"


@pytest.mark.parametrize(
    ("code", "name"), [(0, "VALID"), (10, "ENDORSEMENT_POLICY_FAILURE"), (11, "MVCC_READ_CONFLICT")]
)
def test_the_answer_of_get_transaction_by_id(selvage, saved, code, name):
    alone = selvage.ok("inspect", "--json", saved(SEALED)).json()["envelope"]
    answer = field(1, SEALED) + (field(2, code) if code else b"")
    for ending in b"", b"\n":
        shown = selvage.ok("inspect", "--json", saved(answer + ending)).json()["envelope"]
        assert shown == {"validation": name, "validation_code": code} | alone
    assert name in selvage.ok("inspect", saved(answer)).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FORMS["hex"](BLOCKS[2])[:-2], "the number of hex digits is odd"),
        (FORMS["hex"](BLOCKS[2])[:-3], "malformed Block"),
        (base64.b64encode(BLOCKS[2])[:900] + b"!", "character 901 is not base64"),
        (FORMS["raw"](BLOCKS[2][:500])[:-2] + b" 256]", "damaged after 500 numbers"),
        (BLOCKS[2] + b"\n" + BLOCKS[3] + b"\n", "malformed Block"),
    ],
    ids=["odd", "cut", "base64", "raw", "two blocks"],
)
def test_damage_is_named(selvage, saved, content, cause):
    result = selvage("audit", saved(content))
    assert result.returncode == 3
    assert cause in result.stderr


@pytest.mark.parametrize("command", ["audit", "inspect"])
@pytest.mark.parametrize("name", ["config.json", "config.block"])
def test_a_block_decoded_to_json_is_refused_with_the_reason(selvage, saved, command, name):
    result = selvage(command, saved(DECODED.encode(), name))
    assert result.returncode == 3
    assert "decoded to JSON, as by configtxlator, which loses bytes" in result.stderr
