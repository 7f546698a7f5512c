"""`selvage audit --list`: who signed what, in cells that stay text."""

import csv
import io
import json
from collections import Counter

import pytest

from support.made_up_ledger import MVCC_READ_CONFLICT, MadeUpLedger, Member
from support.paths import RECORDED
from support.signer import public_der
from support.verifier import key_id

CALL = "ENDORSER_TRANSACTION"
HEADER = (
    b"block,index,tx_id,time,type,validation,msp_id,cert_subject,cert_issuer,chaincode,"
    b"function,mode,key_id,algorithm,class,acknowledged,"
    b"seal_kind,endorsement_seals,excused_endorsements\r\n"
)


@pytest.fixture
def ledger(tmp_path):
    return MadeUpLedger(tmp_path)


@pytest.fixture
def listed(selvage):
    def run(*args):
        result = selvage("audit", "--list", "-", *args)
        assert result.stdout_bytes.startswith(HEADER), result.stderr
        rows = list(csv.DictReader(io.StringIO(result.stdout, newline=""), strict=True))
        assert result.stdout.count("\r\n") == result.stdout.count("\n") == len(rows) + 1
        assert all(None not in row and None not in row.values() for row in rows)
        return rows

    return run


def cells(row, *names):
    return tuple(row[name] for name in names)


def test_names_who_signed_what_fabric_committed(listed):
    rows = listed("--trust", RECORDED / "trust.yaml", RECORDED / "ledger")
    by_id = {row["tx_id"]: row for row in rows}
    commits = json.loads((RECORDED / "commits.json").read_text())
    story = {name: by_id[commit["tx_id"]] for name, commit in commits.items()}
    assert {name: int(row["block"]) for name, row in story.items()} == {
        name: commit["block"] for name, commit in commits.items()
    }
    assert {name: cells(row, "mode", "algorithm", "class") for name, row in story.items()} == {
        "sealed": ("inline", "ml-dsa-65", "verified"),
        "transient": ("inline", "ml-dsa-65", "verified"),
        "unsealed": ("", "", "unsealed"),
        "revocation": ("", "", "unsealed"),
        "revoked": ("inline", "ml-dsa-65", "rejected"),
    }
    sealed = story["sealed"]
    assert cells(sealed, "msp_id", "chaincode", "validation") == ("Org1MSP", "asset", "VALID")
    assert sealed["cert_subject"].startswith("CN=User1@org1.example.com,")
    assert sealed["cert_issuer"].startswith("CN=ca.org1.example.com,")
    assert rows[0]["type"] == "CONFIG"


def test_names_and_values_are_those_of_inspect(selvage, listed):
    ledger = RECORDED / "ledger"
    rows = listed(ledger)
    for row in rows[1], rows[-1]:
        place = ("--block", row["block"], "--index", row["index"])
        (shown,) = selvage.ok("inspect", "--json", *place, ledger).json()["transactions"]
        shown |= shown["creator"] | (shown.get("seal") or {})
        shown["seal_kind"] = shown.get("kind", "")
        shared = row.keys() - {"function", "algorithm", "class", "acknowledged"}
        assert {name: str(shown.get(name, "")) for name in shared} == {
            name: row[name].lstrip("'") for name in shared
        }


def test_a_later_rollup_decides_the_class(selvage, listed):
    args = ("--trust", RECORDED / "rollups/trust.yaml", RECORDED / "rollups/ledger")
    rows = listed(*args)
    rolled = [row["class"] for row in rows if row["mode"] == "rollup"]
    assert rolled == ["verified"] * 4 + ["pending"]
    counts = selvage("audit", "--json", *args).json()["transactions"]
    classes = Counter(row["class"] for row in rows)
    assert (len(rows), classes) == (counts["total"], {name: counts[name] for name in classes})


def test_a_revocation_reaches_back_and_an_invalid_transaction_has_no_class(ledger, listed):
    alice = Member()
    (key,) = ledger.enrol(alice)
    first = alice.call(key=key)
    ledger.add(first, first)
    ledger.add(alice.call(key=key), code=MVCC_READ_CONFLICT)
    ledger.add(alice.call(key=key), b"\x0a\x01x\x12\x01y")
    ledger.revoke(key, from_block=4)
    rows = listed(*ledger.save())[2:-1]
    assert [cells(row, "block", "index", "type", "validation", "class") for row in rows] == [
        ("2", "0", CALL, "VALID", "verified"),
        ("2", "1", CALL, "VALID", "rejected"),
        ("3", "0", CALL, "MVCC_READ_CONFLICT", ""),
        ("4", "0", CALL, "VALID", "rejected"),
        ("4", "1", "UNREADABLE", "VALID", "unsealed"),
    ]
    assert [row["cert_subject"] for row in rows] == ["CN=alice"] * 4 + [""]
    assert rows[0]["key_id"].lstrip("'") == key_id(key.public_key()).hex()


def test_only_a_known_key_gives_the_algorithm(ledger, listed, tmp_path):
    alice = Member()
    (key,) = ledger.enrol(alice)
    ledger.add(alice.call(key=key))
    *_, blocks = ledger.save()
    public = tmp_path / "alice.pub"
    public.write_bytes(public_der(key.public_key()))
    bare = listed("--public", public, blocks)[-1]
    assert cells(bare, "algorithm", "class") == ("ml-dsa-44", "verified")
    assert cells(listed(blocks)[-1], "algorithm", "class") == ("", "unchecked")


def test_keeps_more_creators_apart_than_it_remembers(ledger, listed):
    members = [Member(f"user{number}") for number in range(300)]
    ledger.add(*(member.call() for member in members * 2))
    subjects = [row["cert_subject"] for row in listed(*ledger.save())[1:]]
    assert subjects == [f"CN=user{number}" for number in range(300)] * 2


CELLS = {
    b"=1+1": "'=1+1",
    b"+cmd": "'+cmd",
    b"-cmd": "'-cmd",
    b"@SUM(A1)": "'@SUM(A1)",
    b"  =cmd": "'  =cmd",
    "\uff1dcmd".encode(): "'\uff1dcmd",
    b"\t=cmd": r"\x09=cmd",
    b"\r=cmd\n": r"\x0d=cmd\x0a",
    b"a;=cmd": r"a\x3b=cmd",
    b'a",=cmd,"': 'a",=cmd,"',
    b'=HYPERLINK("x","y")': '\'=HYPERLINK("x","y")',
    b"'quoted": "''quoted",
    b"0012": "'0012",
    b"12e34": "'12e34",
    b"1/2": "'1/2",
    b"12f34": "12f34",
    b"\x1b[2J\x00\xff": r"\x1b[2J\x00\xff",
    "Tuch für 布\u202e".encode(): r"Tuch für 布\xe2\x80\xae",
    b"x" * 5000: "x" * 1024 + "...",
}


def test_text_from_the_ledger_stays_text_in_every_column(ledger, listed):
    ledger.add(*(Member('a",=1;@b', text).call(text, text, tx_id=text) for text in CELLS))
    rows = listed(*ledger.save())[1:]
    for column in ("tx_id", "msp_id", "chaincode", "function"):
        assert [row[column] for row in rows] == list(CELLS.values())
    assert {row["cert_subject"] for row in rows} == {r"CN=a\"\,=1\\x3b@b"}


def test_a_time_beyond_the_calendar_is_no_formula(ledger, listed):
    ledger.add(Member().call(age_s=-(2**60)))
    assert listed(*ledger.save())[-1]["time"].startswith("'@1152921")
