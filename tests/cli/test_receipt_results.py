"""What a receipt shows of a transaction's results and endorsers, by command and by library."""

import hashlib

import pytest

from support.api import api_driver, compile_against_library
from support.block_files import read_blocks
from support.paths import RECORDED, ROOT
from support.sealed_calls import ROLLED, Identity, message
from support.sealed_case import SealedCase, collection, effects, namespace
from support.wire import field, one


def sha256(data):
    return hashlib.sha256(data).digest()


def private(key, value):
    return message(sha256(key), 0, sha256(value))


def text(value):
    return {"size": len(value), "text": value}


DEALS = ("--collection", "deals")
NO_RESULTS = {"writes": [], "endorsers": [], "event": [""] * 3, "response": [""] * 2, "status": 0}
COMPOSITE = b"\0price\0bolt\0\0blue\0"
POLICY = message("VALIDATION_PARAMETER", b"\x12\xff")
EFFECTS = effects(
    namespace(
        "asset",
        writes=[message("bolt", 0, "silk\nwrites"), message("old", 1), message("emptied")],
        metadata=[message("bolt", POLICY), message("freed")],
        collections=[
            collection(
                "deals",
                writes=[
                    private(b"bolt", b"7"),
                    private(COMPOSITE, b"\0\xff\n"),
                    message(sha256(b"gone"), 1),
                    message(sha256(b"purged"), 1, b"", 1),
                    private(b"emptied", b""),
                ],
                metadata=[message(sha256(b"bolt"), POLICY)],
            )
        ],
    ),
    namespace("stock", collections=[collection("deals", [private(b"bolt", b"8")])]),
    event=message("asset", b"", "Created", "bolt"),
    response=message(200, "fine", "done"),
)


@pytest.fixture
def case(selvage, tmp_path):
    return SealedCase(selvage, tmp_path)


@pytest.fixture(scope="module")
def whole(selvage, tmp_path_factory):
    """A receipt for EFFECTS. One endorsement is inline, one is excused and one is rolled up."""
    case = SealedCase(selvage, tmp_path_factory.mktemp("whole"))
    case.require("everything", endorser_msp_ids=["Org1MSP", "Org3MSP"])
    first, second, third = case.peers
    call = case.call(case.alice, effects=EFFECTS).endorse(first, second, transient=bytes(48))
    call.endorse(third, mode=ROLLED).seal()
    case.add(call.envelope)
    case.put([case.roll_up(third, call.endorsement_seals[2:])])
    case.proven = case.prove(call, "--json").json()
    return case


def test_shows_each_write_as_a_peer_applies_it(whole):
    shown = whole.verify("--json").json()
    assert shown == whole.proven
    assert (shown["level"], shown["private_value_proven"]) == ("everything", False)
    public = {"namespace": "asset"}
    policy = {"name": "VALIDATION_PARAMETER", "value": {"size": 2, "hex": "12ff"}}

    def hashed(kind, key, value=None, namespace="asset"):
        write = {"kind": kind, "namespace": namespace, "collection": "deals"}
        write["key_hash"] = sha256(key).hex()
        return write | ({"value_hash": sha256(value).hex()} if value else {})

    assert shown["results"] == {
        "writes": [
            public | {"kind": "value", "key": "bolt", "value": text("silk\nwrites")},
            public | {"kind": "delete", "key": "old"},
            public | {"kind": "delete", "key": "emptied"},
            public | {"kind": "metadata", "key": "bolt"} | policy,
            public | {"kind": "metadata_delete", "key": "freed"},
            hashed("value", b"bolt", b"7"),
            hashed("value", COMPOSITE, b"\0\xff\n"),
            hashed("delete", b"gone"),
            hashed("purge", b"purged"),
            hashed("delete", b"emptied"),
            hashed("metadata", b"bolt") | policy,
            hashed("value", b"bolt", b"8", "stock"),
        ],
        "event": {"chaincode": "asset", "name": "Created", "payload": text("bolt")},
        "response": {"status": 200, "message": "fine", "payload": text("done")},
    }


def test_shows_each_endorser_with_the_key_that_sealed(whole):
    def sealed(n, mode):
        key = {"key_id": whole.peers[n - 1].key.id.hex(), "algorithm": "ml-dsa-44", "mode": mode}
        return {"msp_id": f"Org{n}MSP", "cert_subject": f"CN=peer{n}", "sealed": True} | key

    excused = {"msp_id": "Org2MSP", "cert_subject": "CN=peer2", "sealed": False}
    assert whole.proven["endorsers"] == [sealed(1, "inline"), excused, sealed(3, "rollup")]
    assert whole.proven["has_transient_data"] is True


def test_the_text_keeps_a_value_on_its_line(whole):
    shown = whole.verify().stdout
    for part in (
        "seals cover  the transaction, and 2 of its 3 endorsements\n",
        "writes       in asset\n  key        bolt\n  value      silk\\x0awrites\n",
        "deletes      in asset\n  key        old\n",
        f"  collection deals\n  key        SHA-256 {sha256(b'bolt').hex()}\n",
        "event        of asset\n  name       Created\n  payload    bolt\n",
        "response     status 200\n",
        "excused      CN=peer2 of Org2MSP\n",
        f"Org3MSP\n  with       ml-dsa-44 key {whole.peers[2].key.id.hex()}, rollup\n",
    ):
        assert part in shown


def test_the_library_reads_the_same(whole):
    proof = api_driver().ok("verify-receipt", "--trust", whole.path, whole.receipt).json()
    kinds = [None, "value", "delete", "purge", "metadata", "metadata_delete"]

    def as_hex(write, name):
        value = write.get(name, "")
        if isinstance(value, dict):
            return value.get("hex") or value["text"].encode().hex()
        return write.get(f"{name}_hash") or value.encode().hex()

    assert proof["results"]["writes"] == [
        {"kind": kinds.index(write["kind"]), "is_private": "collection" in write}
        | {
            name: as_hex(write, name)
            for name in ("namespace", "collection", "key", "name", "value")
        }
        for write in whole.proven["results"]["writes"]
    ]
    assert proof["results"]["endorsers"] == [
        {name: each.get(name, "") for name in ("msp_id", "cert_subject", "key_id", "algorithm")}
        | {"sealed": each["sealed"], "by_rollup": each.get("mode") == "rollup"}
        for each in whole.proven["endorsers"]
    ]
    assert proof["results"]["event"] == ["asset", "Created", "bolt"]
    assert (proof["results"]["response"], proof["results"]["status"]) == (["fine", "done"], 200)
    assert (proof["level"], proof["has_transient_data"]) == (3, 1)


def test_the_example_shows_writes_and_endorsers(whole, tmp_path):
    verify = compile_against_library(ROOT / "examples/c/verify.c", tmp_path / "verify")
    shown = verify.ok(whole.path, "receipt", whole.receipt).stdout
    assert "writes in: asset\n  key: bolt\n  value: silk\\x0awrites\n" in shown
    assert "endorsed by: Org1MSP\nexcused: Org2MSP\n" in shown


def test_proves_a_private_value(whole, tmp_path):
    (tmp_path / "value").write_bytes(b"\0\xff\n")
    composite = ("--object-type", "price", *("--attribute", "bolt"), *("--attribute", ""))
    for options in (
        ("--key", "bolt", "--value", "7"),
        ("--key", "bolt", "--value", "8", "--chaincode", "stock"),
        (*composite, "--attribute", "blue", "--value-file", tmp_path / "value"),
    ):
        assert whole.verify("--json", *DEALS, *options).json()["private_value_proven"] is True
    result = whole.verify(*DEALS, "--key", "bolt", "--value", "7")
    assert result.returncode == 0
    assert "private      the value that you gave is the one that it wrote in deals" in result.stdout


@pytest.mark.parametrize(
    ("name", "key", "value", "said"),
    [
        ("deals", "bolt", "7", None),
        ("deals", "bolt", "8", "writes another value under that private key"),
        ("deals", "bolt", "7\n", "writes another value under that private key"),
        ("deals", "nut", "7", "writes only other keys in the collection 'deals' of asset"),
        ("Deals", "bolt", "7", "writes no value in the collection 'Deals' of asset"),
        ("", "bolt", "silk\nwrites", "writes no value in the collection '' of asset"),
        ("deals", "gone", "", "deletes that private key"),
        ("deals", "emptied", "", "deletes that private key"),
    ],
)
def test_any_other_private_value_fails(whole, name, key, value, said):
    claim = ("--collection", name, "--key", key, "--value", value)
    command = whole.verify("--json", *claim)
    library = api_driver()("verify-receipt", "--trust", whole.path, *claim, whole.receipt)
    assert command.returncode == library.returncode == (1 if said else 0)
    if said:
        assert set(command.json()) == {"ok", "error"}
        assert command.json()["error"]["message"] == f"{whole.receipt}: the transaction {said}"
        assert library.json()["error"] == f"the transaction {said}"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--key", "bolt", "--value", "7"), "needs --collection"),
        ((*DEALS, "--value", "7"), "exactly one of --key and --object-type"),
        ((*DEALS, "--key", "bolt"), "exactly one of --value and --value-file"),
        ((*DEALS, "--key", "bolt", "--attribute", "a", "--value", "7"), "needs --object-type"),
    ],
)
def test_half_a_private_value_is_bad_usage(whole, options, said):
    result = whole.verify(*options)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr


def test_hashes_a_private_value_as_fabric_did(case, tmp_path):
    """In block 2 an organisation approves `asset`. `_lifecycle` keeps that in private data."""
    approval = list(read_blocks(RECORDED / "ledger"))[2].envelopes[0]
    by_fabric = one(approval, 1, 2, 1, 2, 2, 1, 2)
    case.prove(case.call(case.alice, "_lifecycle", effects=by_fabric).seal())
    claim = ("--collection", "_implicit_org_Org2MSP", "--value-file", tmp_path / "value")
    (tmp_path / "value").write_bytes(field(2, b""))  # StateData, with no bytes
    assert case.verify(*claim, "--key", "namespaces/fields/asset#1/Collections").returncode == 0
    other = case.verify(*claim, "--key", "namespaces/fields/asset#1/EndorsementInfo")
    assert (other.returncode, "another value" in other.stderr) == (1, True)


def test_a_key_that_is_written_twice_proves_neither_value(case):
    twice = [collection("deals", [private(b"bolt", value)]) for value in (b"7", b"8")]
    call = case.call(case.alice, effects=effects(namespace("asset", collections=twice)))
    case.prove(call.endorse(*case.peers).seal())
    for value in "78":
        result = case.verify(*DEALS, "--key", "bolt", "--value", value)
        assert (result.returncode, "that key more than once" in result.stderr) == (1, True)


def test_a_request_seal_proves_no_write_and_no_endorser(case):
    case.require("requests")
    call = case.call(case.alice, effects=EFFECTS).seal_request().endorse(*case.peers)
    shown = case.prove(call, "--json").json()
    assert (shown["level"], shown["results"], shown["endorsers"]) == ("requests", None, None)
    printed = case.verify().stdout
    assert "seals cover  the request alone" in printed
    assert not any(word in printed for word in ("silk", "peer1", "Created", "status"))
    claim = (*DEALS, "--key", "bolt", "--value", "7")
    refused = case.verify(*claim)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "the seal covers the request, and not what the transaction wrote" in refused.stderr

    check = ("verify-receipt", "--trust", case.path)
    proof = api_driver().ok(*check, case.receipt).json()
    assert proof["level"] == 1
    assert proof["results"] == NO_RESULTS
    assert api_driver()(*check, *claim, case.receipt).returncode == 1


def test_a_transaction_seal_proves_no_endorsement_whatever_stands_beside_it(case):
    case.require("transactions")
    call = case.call(case.alice).endorse(case.peers[0], Identity("stranger", "Org9MSP"))
    call.endorsements.append(b"\xff")
    shown = case.prove(call.seal(), "--json").json()
    assert shown["level"] == "transactions"
    assert [write["value"] for write in shown["results"]["writes"]] == [text("linen")]
    assert shown["endorsers"] == [
        {"msp_id": "Org1MSP", "cert_subject": "CN=peer1", "sealed": False},
        {"msp_id": "Org9MSP", "cert_subject": "CN=stranger", "sealed": False},
        {"msp_id": "", "cert_subject": "", "sealed": False},
    ]
    printed = case.verify().stdout
    assert "as the sealer submitted them, and no endorsement is proven" in printed
    assert "endorsed by" not in printed


def test_a_write_that_has_two_readings_is_not_shown(case):
    two_values = message("bolt", 0, "silk") + field(3, "straw")
    call = case.call(case.alice, effects=effects(namespace("asset", [two_values])))
    result = case.prove(call.endorse(*case.peers).seal())
    assert (result.returncode, result.stdout, case.receipt.exists()) == (3, "", False)
    assert "cannot read the transaction's results: malformed KVWrite" in result.stderr
